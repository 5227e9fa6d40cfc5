"""Models on disk: cards, checkpoints, atlases, and codes as tables."""
