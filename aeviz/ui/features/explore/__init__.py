"""Every example of a data set on a map."""
