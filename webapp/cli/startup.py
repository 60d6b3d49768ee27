import resource
from collections.abc import Iterator
from contextlib import contextmanager

from modelserver.errors import BadInput

MOST_OPEN_FILES = 10_240  # macOS calls its limit infinite, and refuses more than this


@contextmanager
def database() -> Iterator[None]:
    """Open the database, and turn refusals and outages into messages."""
    import psycopg
    from botocore.exceptions import BotoCoreError, ClientError
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    from crowd.errors import Refused
    from webapp.database import open_database

    try:
        open_database()
        yield
    except (Refused, ImproperlyConfigured) as error:
        raise BadInput(str(error)) from None
    except (DatabaseError, psycopg.OperationalError) as error:
        raise BadInput(f"The database failed: {error}") from None
    except (BotoCoreError, ClientError) as error:
        raise BadInput(f"S3 failed: {error}") from None


def allow_many_sockets() -> None:
    """The usual default, 1,024 open files or fewer, is under a launch day's players."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    most = MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
