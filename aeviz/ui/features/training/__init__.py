"""Training runs that are started from the Train page."""
