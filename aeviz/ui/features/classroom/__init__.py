"""The class map and the host's questions."""
