"""A k-sparse dictionary of a language model's activations, and the recording of it that the Words page shows."""
