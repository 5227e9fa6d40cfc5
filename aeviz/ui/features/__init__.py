"""A folder for each feature: its routes and its logic."""
