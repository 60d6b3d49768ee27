"""The first admin's one-time link."""

from django.contrib.auth.models import User
from django.core import signing

SETUP_SECONDS = 24 * 3600


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first-admin", sep=".")


def _has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_token() -> str | None:
    return None if _has_admin() else _signer().sign("setup")


def accepts_setup_token(token: str) -> bool:
    try:
        _signer().unsign(token, max_age=SETUP_SECONDS)
    except signing.BadSignature:
        return False
    return not _has_admin()
