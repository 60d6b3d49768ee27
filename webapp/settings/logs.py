import sys

from django.core.exceptions import ImproperlyConfigured

from webapp.settings.environment import env

_style = env("EPITHET_LOG", default="") or ("text" if sys.stderr.isatty() else "json")
if _style not in ("json", "text"):
    raise ImproperlyConfigured(f"EPITHET_LOG must be json or text, not {_style!r}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"structured": {"()": "webapp.operations.logs.formatter", "style": _style}},
    "filters": {"floodgate": {"()": "webapp.operations.logs.Floodgate"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "structured",
            "filters": ["floodgate"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        **{name: {"level": "INFO"} for name in ("crowd", "game", "webapp")},
    },
}
