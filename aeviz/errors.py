"""The errors that are the user's to mend."""


class AevizError(Exception):
    """A mistake in a name, file or setting. The message is one plain line that says what to change."""
