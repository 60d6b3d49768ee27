"""The apps, and how a request reaches a page."""

from pathlib import Path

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
    "modelserver.jobs.published",
    "webapp",
    "webapp.review",
    "webapp.dashboard",
    "webapp.operations",
    "webapp.guards",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.guards.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.console.addresses.ExplainBadAddresses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "webapp.guards.consents.LimitOpenConsents",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.unavailable.ExplainOutage",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parents[1] / "templates"],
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
