"""The named data sets, a file each."""
