"""Users' own data, a file for each format."""
