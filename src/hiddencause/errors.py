"""The one exception that blames the input rather than the program."""


class InputError(ValueError):
    """Something the user gave cannot be used; the message names the cause and the remedy."""
