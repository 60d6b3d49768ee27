"""One settings file for both sizes; each environment variable switches only its own part."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from filelock import FileLock

from webapp.console.navigation import UNFOLD  # noqa: F401

django_stubs_ext.monkeypatch()
env = environ.Env()
WEBAPP_DIR = Path(__file__).parent

DATA_DIR = Path(env("EPITHET_DATA", default="") or "epithet-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = env("EPITHET_SECRET_KEY", default="") or _stored_secret()
DEBUG = False

PUBLIC_URL = env("EPITHET_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")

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

REDIS_URL = env("REDIS_URL", default="")
SERVER_CHORES = env.list("EPITHET_CHORES", default=[] if REDIS_URL else ["sweep", "jobs"])
if REDIS_URL:
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_connect_timeout": 2}]},
        }
    }
CELERY_BROKER_URL = REDIS_URL
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "beat-schedule")

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"
if env("S3_BUCKET", default=""):
    from botocore.config import Config

    _endpoint = env("S3_ENDPOINT_URL", default="") or None
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": env("S3_BUCKET"),
            "endpoint_url": _endpoint,
            "file_overwrite": False,
            "client_config": Config(
                signature_version="s3v4",
                s3={"addressing_style": "path" if _endpoint else "auto"},
                # Some S3-compatible servers refuse boto3's default CRC32.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        },
    }

PROLIFIC_URL = "https://api.prolific.com"
PROLIFIC_TOKEN = env("PROLIFIC_TOKEN", default="")
STAND_IN_CARD = DATA_DIR / "stand-in.json"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # so an install needs no collectstatic step

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_filters",
    "rest_framework",
    "rest_framework.authtoken",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "crowd",
    "stories",
    "game",
    "releases",
    "modelserver.jobs",
    "webapp",
    "webapp.review",
    "webapp.dashboard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [WEBAPP_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["releases.permissions.ModelPermissions"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "EXCEPTION_HANDLER": "webapp.api.errors.explain",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "PAGE_SIZE": 100,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Epithet API",
    "DESCRIPTION": "Send `Authorization: Token <token>`; the console's API token page has yours.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "StoryStatusEnum": "stories.models.Story.Status",
        "JobStatusEnum": "modelserver.jobs.models.Job.Status",
        "StudyStatusEnum": "crowd.models.Study.Status",
        "AssignmentStatusEnum": "crowd.models.Assignment.Status",
        "PostingStateEnum": "crowd.models.Posting.State",
        "PayoutStateEnum": "crowd.models.Payout.State",
        "PaymentStateEnum": "crowd.models.Payment.State",
        "CaseStateEnum": "webapp.review.models.Case.State",
        "PaymentKindEnum": "crowd.models.Payment.Kind",
        "EntryKindEnum": "crowd.models.Entry.Kind",
        "EnquiryKindEnum": "crowd.models.Enquiry.Kind",
        "WorkRoleEnum": "crowd.models.Role",
        "StaffRoleEnum": "webapp.console.roles.Role",
        "CurrencyEnum": "crowd.models.pay_settings.CURRENCIES",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
