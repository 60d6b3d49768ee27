"""Brings a posting's study on Prolific into line with what the posting wants."""

from contextlib import suppress
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from crowd.models import HookSecret, Posting, Role
from crowd.money.amounts import money
from crowd.recruiters.errors import Rejected
from crowd.recruiters.prolific.api import RemoteStudy
from crowd.recruiters.prolific.recruiter import Prolific

LINK_QUERY = "&".join(f"{n}={{{{%{n}%}}}}" for n in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))


def ensure_draft(prolific: Prolific, posting: Posting) -> None:
    """An earlier try may have made it and lost the answer, so look first."""
    api = prolific.api
    prolific.require_same_currency()
    project = api.default_project(prolific.workspace)
    name = f"{posting} {posting.key[:8]}"
    remote = api.find_study(name, project) or api.create_study(
        **_description(posting), **prolific.study_fields, internal_name=name, project=project
    )
    Posting.objects.filter(pk=posting.pk, remote_id="").update(
        remote_id=remote.id, remote_status=remote.status
    )
    posting.refresh_from_db(fields=["remote_id", "remote_status"])


def steer(prolific: Prolific, posting: Posting, *, places: int, recruiting: bool) -> None:
    """Places only grow, so they are offered as work and money allow; the rest is pausing."""
    api, remote_id = prolific.api, posting.remote_id
    remote = api.study(remote_id)
    unpublished = remote.status == "UNPUBLISHED"
    if recruiting and unpublished:
        prolific.require_same_currency()
        _require_same_fees(posting, remote)
        with suppress(Rejected):  # the listing brings the same news, a minute later
            _subscribe(prolific, posting)
    if recruiting and (unpublished or places > remote.total_available_places):
        remote = api.update_study(remote_id, total_available_places=places)
    if action := _action(remote, recruiting=recruiting, closed=posting.state == "closed"):
        remote = api.transition_study(remote_id, action)
    posting.remote_status = remote.status
    posting.places_offered = 0 if remote.status == "UNPUBLISHED" else remote.total_available_places
    if action == "STOP":  # to learn who is still on the way in
        posting.list_again_at = timezone.now()
    posting.save(update_fields=["remote_status", "places_offered", "list_again_at"])


def _require_same_fees(posting: Posting, remote: RemoteStudy) -> None:
    """The cap rests on the study's fee and tax, so Prolific's must not be higher."""
    study = posting.study
    theirs = remote.total_cost // remote.total_available_places
    if theirs > (ours := study.charges.gross(posting.terms.reward)) + 1:  # each rounds its own way
        raise Rejected(
            f"Prolific charges {money(theirs, study.currency)} for a place, and the study expects "
            f"{money(ours, study.currency)}. Correct its fee and tax."
        )


def _action(remote: RemoteStudy, *, recruiting: bool, closed: bool) -> str | None:
    if closed:
        return "STOP" if remote.status in ("ACTIVE", "PAUSED") else None
    if recruiting:
        return {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"}.get(remote.status)
    return "PAUSE" if remote.status == "ACTIVE" else None


def _subscribe(prolific: Prolific, posting: Posting) -> None:
    api, workspace = prolific.api, prolific.workspace
    # A new secret replaces the workspace's old one, so it is asked for only once.
    if not HookSecret.objects.filter(workspace=workspace).exists():
        secret = api.new_hook_secret(workspace)
        HookSecret.objects.update_or_create(workspace=workspace, defaults={"secret": secret})
    api.subscribe(workspace, posting.site + reverse("prolific-hook", args=[workspace]))


def _description(posting: Posting) -> dict[str, Any]:
    study, terms = posting.study, posting.terms
    earlier = study.postings.filter(role=posting.role).exclude(remote_id="")
    taken_part = list(earlier.filter(places_offered__gt=0).values_list("remote_id", flat=True))
    task = "write short stories" if posting.role == Role.WRITE else "play a guessing game"
    code = {"code": posting.completion_code, "code_type": "COMPLETED", "actor": "participant"}
    return {
        "name": f"{study.title}: {task}",
        "description": render_to_string("crowd/offer.html", {"role": posting.role, "terms": terms}),
        "external_study_url": f"{posting.link}?{LINK_QUERY}",
        "is_external_study_url_secure": posting.signed_links,
        "prolific_id_option": "url_parameters",
        "completion_codes": [code | {"actions": [{"action": "MANUALLY_REVIEW"}]}],
        "total_available_places": 1,
        "estimated_completion_time": terms.minutes,
        "maximum_allowed_time": terms.allowed_minutes,
        "reward": terms.reward,
        "filters": [{"filter_id": "previous_studies_blocklist", "selected_values": taken_part}]
        if taken_part
        else [],
    }
