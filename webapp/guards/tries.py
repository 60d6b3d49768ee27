"""Counts tries at a password in the database, so that all processes share the count."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from webapp.guards import limits
from webapp.guards.models import SignInTries


def take_try(counter: str, most: int) -> bool:
    """Taken before the password is checked, so that tries sent at once cannot all get in."""
    now, key = timezone.now(), _key(counter)
    row = SignInTries.objects.filter(key=key)
    if row.filter(count__gte=most, until__gt=now).exists():  # a flood then costs no write
        return False
    SignInTries.objects.filter(until__lte=now).delete()
    fresh = SignInTries(key=key, until=now + timedelta(seconds=limits.SIGN_IN_SECONDS))
    SignInTries.objects.bulk_create([fresh], ignore_conflicts=True)
    return bool(row.filter(count__lt=most).update(count=F("count") + 1))


def give_back_try(counter: str) -> None:
    SignInTries.objects.filter(key=_key(counter), count__gt=0).update(count=F("count") - 1)


def _key(counter: str) -> str:
    return salted_hmac("sign-in-tries", counter, algorithm="sha256").hexdigest()
