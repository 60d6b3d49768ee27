"""The history of a study's settings."""

from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse

from crowd.models import Assignment, Protocol, Study
from crowd.models.fields import MoneyField
from crowd.money.amounts import major
from webapp.console.dialogs import page_of, show

VERSIONS_ON_A_PAGE = 20
FIELDS = {field.name: field for field in Study._meta.fields}


@dataclass(frozen=True)
class Change:
    setting: str
    before: str
    after: str


def history() -> QuerySet[Protocol]:
    """Each version with how many assignments began under it, and the settings before it."""
    own = Assignment.objects.filter(study=OuterRef("study"), protocol_version=OuterRef("version"))
    earlier = Protocol.objects.filter(study=OuterRef("study"), version=OuterRef("version") - 1)
    return Protocol.objects.annotate(
        assignments=Coalesce(Subquery(own.values("study").annotate(n=Count("pk")).values("n")), 0),
        earlier_settings=Subquery(earlier.values("settings")),
        earlier_consent=Subquery(earlier.values("consent")),
    ).order_by("-pk")


def changes_in(protocol: Protocol) -> list[Change]:
    """Of a version from `history`."""
    if (settings := vars(protocol)["earlier_settings"]) is None:
        return []
    before = settings | {"consent": vars(protocol)["earlier_consent"]}
    after = protocol.settings | {"consent": protocol.consent}
    pairs = (Change(setting, before.get(setting, ""), new) for setting, new in after.items())
    return [change for change in pairs if change.before != change.after]


def protocols(request: HttpRequest, study: Study) -> HttpResponse:
    page = page_of(request, history().filter(study=study), VERSIONS_ON_A_PAGE)
    versions = [(protocol, list(map(_readable, changes_in(protocol)))) for protocol in page]
    return show(request, "protocols", study, page=page, versions=versions)


def _readable(change: Change) -> Change:
    field = FIELDS.get(change.setting)
    values = [change.before, change.after]
    if isinstance(field, MoneyField):
        values = [value and f"{major(int(value)):,}" for value in values]
    return Change(str(field.verbose_name) if field else change.setting, *values)
