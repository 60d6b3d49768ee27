import re
import secrets
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from webapp.guards import limits
from webapp.settings.environment import DATA_DIR, env


def _stored_secret() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _origin(url: str) -> str:
    """As a browser writes it, since sockets and forms are checked against it letter for letter."""
    parts = re.fullmatch(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?/*", url.lower())
    if parts is None:
        raise ImproperlyConfigured(
            "EPITHET_URL must be like https://study.example.org or http://192.168.1.20:8000: "
            "in ASCII, and with no path."
        )
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{port}".removesuffix(":443" if scheme == "https" else ":80")


SECRET_KEY = env("EPITHET_SECRET_KEY", default="") or _stored_secret()
DEBUG = False  # no variable turns it on: its error pages would show the recruiter's token

PUBLIC_URL = env("EPITHET_URL", default="").strip()
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS]
if PUBLIC_URL:
    PUBLIC_URL = _origin(PUBLIC_URL)
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if SECURE_SSL_REDIRECT:
    # The gate takes every request to have come over TLS. So this header can only say that one did
    # not, and whoever forges it gains nothing but a redirect.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Asking browsers to preload HSTS binds a whole domain for good, which is its owner's choice.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# The gate refuses these first, and says why. Django's own checks stand behind it.
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.STAFF_BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.FORM_FIELDS
DATA_UPLOAD_MAX_NUMBER_FILES = 0

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
