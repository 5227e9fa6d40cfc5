"""Models on disk: cards, checkpoints, preview codes, their public form, and codes as tables."""
