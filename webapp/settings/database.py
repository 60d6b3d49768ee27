from typing import Any

from webapp.settings.environment import DATA_DIR, env

HTTP_THREADS = 6
DATABASES: dict[str, Any]
if env("DATABASE_URL", default=""):
    GAME_THREADS = 4
    DATABASES = {"default": env.db("DATABASE_URL")}
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 10,
        "pool": {"min_size": 1, "max_size": HTTP_THREADS + GAME_THREADS + 2, "timeout": 10},
        # The game repeats a few statements, so Postgres plans each of them once.
        "server_side_binding": True,
        "prepare_threshold": 2,
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    GAME_THREADS = 1  # SQLite has one writer; more threads would only wait for it
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "epithet.sqlite3",
            "CONN_MAX_AGE": None,  # safe, since all threads belong to bounded pools
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA journal_mode=WAL",
                "timeout": 30,
            },
        }
    }
