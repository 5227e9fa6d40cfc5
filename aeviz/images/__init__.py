"""A photo or drawing becomes a model's input."""
