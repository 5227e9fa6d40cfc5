"""What a user can do with a model of her own on the Models page."""


def manage(name: str) -> None:
    """The controls for the model of this name."""
