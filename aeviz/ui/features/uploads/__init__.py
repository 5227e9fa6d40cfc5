"""What a browser sends: photos to read, and data sets to keep."""
