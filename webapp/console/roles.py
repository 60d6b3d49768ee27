"""What each kind of staff may do. What is granted to no group here is for admins only."""

from django.apps import AppConfig
from django.contrib.auth.models import Group, Permission, User
from django.db import models, transaction

from crowd.errors import Refused


class Role(models.TextChoices):
    ADMIN = "admin", "Admin: everything, money and staff included"
    REVIEWER = "reviewer", "Reviewer: stories, rounds, participants and the review queue"
    RESEARCHER = "researcher", "Researcher: releases and training jobs"


GROUPS = {Role.REVIEWER.value: "Reviewers", Role.RESEARCHER.value: "Researchers"}
MAY = {
    "Reviewers": {
        "crowd": ["view_study", "view_participant"],
        "stories": ["view_story"],
        "game": ["view_round", "view_guess", "view_modelguess", "view_refusedclue"],
        "review": ["view_case", "add_case", "view_decision", "add_decision"],
    },
    "Researchers": {"releases": ["view_release"], "jobs": ["view_job", "add_job"]},
}


def grant_permissions(app_config: AppConfig, **kwargs: object) -> None:
    """Runs for each app after a migration, once Django has made that app's permissions."""
    for name, apps in MAY.items():
        if codenames := apps.get(app_config.label):
            of_app = Permission.objects.filter(content_type__app_label=app_config.label)
            group, _ = Group.objects.get_or_create(name=name)
            group.permissions.add(*of_app.filter(codename__in=codenames))


def role_of(user: User) -> str | None:
    if user.is_superuser:
        return Role.ADMIN.value
    names = {group.name for group in user.groups.all()}
    return next((role for role, name in GROUPS.items() if name in names), None)


def require_an_admin_left(user: User, *, role: str | None, is_active: bool) -> None:
    """Call it in the transaction that saves: its locks stop two admins demoting each other."""
    admins = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    ids = list(admins.select_for_update(no_key=True).values_list("pk", flat=True))
    if ids == [user.pk] and not (role == Role.ADMIN and is_active):
        raise Refused("This is the last admin. Make another admin first.", reason="last_admin")


@transaction.atomic
def save_staff(*, user: User, role: str | None) -> None:
    """Workers have no accounts, so every account is staff."""
    require_an_admin_left(user, role=role, is_active=user.is_active)
    user.is_staff, user.is_superuser = True, role == Role.ADMIN
    user.save()
    user.groups.set(Group.objects.filter(name=GROUPS.get(role or "")))


def describe_account(user: User) -> str:
    return f"Role: {role_of(user)}. {'Active' if user.is_active else 'Disabled'}."
