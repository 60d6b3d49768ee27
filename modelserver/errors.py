class BadInput(Exception):
    """A file or option that the user can put right; the message names the cause."""
