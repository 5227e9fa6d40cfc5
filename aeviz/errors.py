"""The errors that are the user's to mend."""


class AevizError(Exception):
    """A mistake in a name, file or setting. The message is one plain line that says what to change."""


class Ambiguous(AevizError):
    """Data that can be read in two ways. The message names the option that settles it."""


def first_line(error: object) -> str:
    """What an error says first, without its full stop, to be quoted in a message."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
