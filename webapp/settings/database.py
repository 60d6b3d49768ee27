from typing import Any

from webapp.settings.environment import DATA_DIR, env

# Each thread keeps one connection, so these sizes bound what any crowd can open.
WORKER_PAGE_THREADS = 3
STAFF_PAGE_THREADS = 4
PROLIFIC_ENTRY_THREADS = 8
SCORING_THREADS = 5  # one more than can wait for the model, so that the rest are refused at once
DATABASES: dict[str, Any]
if env("DATABASE_URL", default=""):
    GAME_THREADS = 4
    DATABASES = {"default": env.db("DATABASE_URL", engine="crowd.postgres")}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        # A database host that vanishes sends no reset.
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        "tcp_user_timeout": 10_000,
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    GAME_THREADS = 1  # SQLite has one writer; more threads would only wait for it
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "epithet.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA journal_mode=WAL",
                "timeout": 30,
            },
        }
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
CELERY_DB_REUSE_MAX = 10_000  # or a worker connects anew for each task
