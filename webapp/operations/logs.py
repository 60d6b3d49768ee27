"""One format for the logs of Django, uvicorn and Celery. `settings/logs.py` installs it."""

import logging
import socket
import threading
import traceback
from dataclasses import dataclass

from structlog import dev, processors, stdlib
from structlog.typing import EventDict

from webapp.operations.redaction import redact

# Of a record's extras only these are kept: Django's include the request, and Celery's the task's.
FIELDS = ("check", "duty", "queues", "seconds", "status_code", "dropped")
BURST, WINDOW_SECONDS = 3, 30

service = "command"  # until a server or Celery says what this process is


def formatter(style: str) -> logging.Formatter:
    as_text = dev.ConsoleRenderer(colors=False, exception_formatter=dev.plain_traceback)
    return stdlib.ProcessorFormatter(
        processors=[
            processors.TimeStamper(fmt="iso", key="timestamp"),
            processors.add_log_level,
            stdlib.add_logger_name,
            stdlib.ExtraAdder(FIELDS),
            processors.format_exc_info,
            _redact,
            *([_add_origin] if style == "json" else []),
            stdlib.ProcessorFormatter.remove_processors_meta,
            processors.JSONRenderer() if style == "json" else as_text,
        ]
    )


def announce(role: str, **fields: object) -> None:
    global service
    service = role
    logging.captureWarnings(True)
    logging.getLogger(__name__).info("Started", extra=fields)


def say_goodbye(**_: object) -> None:
    logging.getLogger(__name__).info("Stopped")


def _redact(logger: object, level: str, line: EventDict) -> EventDict:
    return {**line, **{key: redact(line[key]) for key in ("event", "exception") if key in line}}


def _add_origin(logger: object, level: str, line: EventDict) -> EventDict:
    origin = {"service": service, "host": socket.gethostname(), "pid": line["_record"].process}
    return {**line, **origin}


@dataclass
class _Window:
    began: float
    lines: int = 0


class Floodgate(logging.Filter):
    """Lets a few lines of a kind through in each window. The next says how many were dropped."""

    def __init__(self) -> None:
        super().__init__()
        self.windows: dict[object, _Window] = {}
        self.lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        kind = _kind(record)
        with self.lock:
            window = self.windows.setdefault(kind, _Window(record.created))
            if not 0 <= record.created - window.began < WINDOW_SECONDS:
                if window.lines > BURST:
                    record.dropped = window.lines - BURST
                window.began, window.lines = record.created, 0
            window.lines += 1
            return window.lines <= BURST


def _kind(record: logging.LogRecord) -> object:
    """Where it was logged and what was raised where. Its text may be new every time."""
    error, _, trace = record.exc_info or (None, None, None)
    raised_at = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(trace)][-1:]
    about = getattr(record, "check", None) or getattr(record, "duty", None)
    return record.pathname, record.lineno, about, error, *raised_at
