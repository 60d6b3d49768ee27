from django import template

from crowd.models import Role
from crowd.money.amounts import money

register = template.Library()
NOTHING = "–"


@register.filter
def count(number: float | None) -> str:
    return NOTHING if number is None else f"{number:,.0f}"


@register.filter
def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


@register.filter
def points(share: float | None) -> str:
    return NOTHING if share is None else f"{100 * share:.1f}"


@register.filter
def amount(minor_units: float | None, currency: str) -> str:
    return NOTHING if minor_units is None else money(round(minor_units), currency)


@register.filter
def roughly(minor_units: float, currency: str) -> str:
    """An estimate of a large sum has no cents."""
    whole = round(minor_units, -2) if minor_units >= 10_000 else minor_units
    return amount(whole, currency).removesuffix(".00")


@register.filter
def of(part: float, whole: float) -> str:
    """A bar's length, in percent."""
    return f"{min(100, max(0, 100 * part / whole)):.1f}" if whole else "0"


@register.filter
def people(role: str) -> str:
    return Role(role).label
