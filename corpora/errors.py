"""What can be wrong with input, as one line that names the fix."""


class InputError(Exception):
    """A whole file or call cannot be used. The message names the file."""


class RecordError(ValueError):
    """One record cannot be used; those around it can. Whoever knows its position adds that."""
