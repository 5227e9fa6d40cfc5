"""Slides, courses and formulas: what the pages say. Nothing here knows of a server."""
