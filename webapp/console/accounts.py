"""Staff accounts: the first admin's one-time link, and what a researcher may do."""

from django.apps import AppConfig
from django.contrib.auth.models import Group, Permission, User
from django.core import signing

SETUP_SECONDS = 24 * 3600
RESEARCHERS = "Researchers"
RESEARCHERS_MAY = ["view_release", "view_job", "add_job"]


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


def create_researchers_group(app_config: AppConfig, **kwargs: object) -> None:
    if app_config.label == "jobs":  # the last app with models, so all permissions exist
        group, created = Group.objects.get_or_create(name=RESEARCHERS)
        if created:
            group.permissions.set(Permission.objects.filter(codename__in=RESEARCHERS_MAY))
