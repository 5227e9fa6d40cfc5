"""Models with a spatial code that the browser cannot run: the large ones, and those from Hugging Face."""
