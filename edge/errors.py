"""The error that users can mend."""


class InputError(Exception):
    """A file, setting or argument cannot be used. The message names it, the place and the remedy."""
