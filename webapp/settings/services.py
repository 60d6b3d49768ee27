"""Redis, Celery, training jobs, metrics, file storage and Prolific."""

from typing import Any

from webapp.operations.sharing import share_metrics
from webapp.settings.environment import DATA_DIR, env

REDIS_URL = env("REDIS_URL", default="")
SERVER_CHORES = env.list("EPITHET_CHORES", default=[] if REDIS_URL else ["sweep", "jobs", "infer"])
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
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5}
CELERY_WORKER_CONSUMER = "webapp.operations.workers:Consumer"

JOB_ENCODER = env("EPITHET_ENCODER", default="")
JOB_GPUS = env.int("EPITHET_GPUS", default=1)
JOB_LITBANK = env("EPITHET_LITBANK", default="")
JOB_SILENCE_SECONDS = env.float("EPITHET_JOB_SILENCE_SECONDS", default=30)

METRICS_TOKEN = env("EPITHET_METRICS_TOKEN", default="")
share_metrics(DATA_DIR)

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
            "max_memory_size": 2**23,  # by default a file that is read is held in memory, whole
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
