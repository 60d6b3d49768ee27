class RecruiterError(Exception):
    """A call failed; the text says why."""


class Rejected(RecruiterError):
    """The call was refused, and nothing was done."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(RecruiterError):
    """Nothing was done, or the call is safe to repeat: try again later."""


class AnswerLost(RecruiterError):
    """A call that is not safe to repeat may have taken effect."""
