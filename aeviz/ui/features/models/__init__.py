"""The models that a visitor may open: their list, their files, and running them on the server."""
