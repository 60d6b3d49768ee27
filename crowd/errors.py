from django.db import InterfaceError, OperationalError

OUTAGE = (OperationalError, InterfaceError)  # the database is away, and no code is at fault


class Refused(Exception):
    """A request that the rules do not allow; the message tells its sender why."""

    def __init__(self, message: str, *, reason: str = "refused") -> None:
        super().__init__(message)
        self.reason = reason
