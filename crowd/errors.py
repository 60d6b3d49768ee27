from django.db import InterfaceError, InternalError, OperationalError

# The database is away. The last is Postgres ending a frozen transaction, or being read-only.
OUTAGE = (OperationalError, InterfaceError, InternalError)


class Refused(Exception):
    """A request that the rules do not allow; the message tells its sender why."""

    def __init__(self, message: str, *, reason: str = "refused") -> None:
        super().__init__(message)
        self.reason = reason
