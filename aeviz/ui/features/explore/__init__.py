"""Every image of a data set on a map."""
