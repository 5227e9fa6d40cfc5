"""`aeviz.show` in a notebook: light pages from a thread of the kernel, in a frame."""
