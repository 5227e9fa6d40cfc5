"""The app as files that any web server can serve."""
