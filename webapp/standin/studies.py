"""Drafting, changing and publishing studies."""

import math

from webapp.standin.money import require_funds
from webapp.standin.records import Refusal, Study, currency_of
from webapp.standin.store import Store

HOURLY_MINIMUM = {"GBP": 600, "USD": 800}  # Prolific names no others; they get the pound's figure
READ_ONLY = {"id", "status", "workspace"}
OPEN_AFTER_PUBLISHING = {"internal_name", "total_available_places", "submissions_config"}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}


def create(store: Store, fields: dict) -> Study:
    return store.studies.put(_checked(store, {"standin_rates": store.setting("rates", {})}, fields))


def update(store: Store, study: Study, fields: dict) -> Study:
    before = study.model_dump()
    changed = _checked(store, before, fields)
    if study.status != "UNPUBLISHED":
        differ = {name for name, value in changed.model_dump().items() if value != before.get(name)}
        if fixed := differ - OPEN_AFTER_PUBLISHING:
            raise Refusal({name: ["This cannot change after publishing."] for name in fixed})
        added = changed.total_available_places - study.total_available_places
        if added < 0:
            raise Refusal({"total_available_places": ["Places can only be increased."]})
        if added:
            require_funds(store, study, added * study.standin_rates.charge(study.reward).total)
            if study.status == "COMPLETED":  # even if it was stopped on purpose
                changed.status = "ACTIVE"
    return store.studies.put(changed)


def transition(store: Store, study: Study, action: str) -> Study:
    status = status_of(store, study)
    if (status, action) not in TRANSITIONS:
        raise Refusal(f"Cannot {action} a study that is {status}.")
    if action == "PUBLISH":
        each = study.standin_rates.charge(study.reward).total
        require_funds(store, study, study.total_available_places * each)
    study.status = TRANSITIONS[status, action]
    return store.studies.put(study)


def status_of(store: Store, study: Study) -> str:
    """An active study ends by itself once somebody has finished in every place."""
    statuses = [each.status for each in store.submissions_of(study.id)]
    waiting, approved = statuses.count("AWAITING REVIEW"), statuses.count("APPROVED")
    if study.status != "ACTIVE" or waiting + approved < study.total_available_places:
        return study.status
    return "AWAITING REVIEW" if waiting else "COMPLETED"


def _checked(store: Store, before: dict, fields: dict) -> Study:
    study = Study.model_validate(before | {k: v for k, v in fields.items() if k not in READ_ONLY})
    if study.project:
        study.workspace = store.projects[study.project].workspace
    minutes, currency = study.estimated_completion_time, currency_of(study.workspace)
    hourly = HOURLY_MINIMUM.get(currency, HOURLY_MINIMUM["GBP"])
    shortest = math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes))
    study.maximum_allowed_time = study.maximum_allowed_time or shortest
    codes = study.completion_codes
    actions = [action for code in codes for action in code.actions]
    if study.reward * 60 < hourly * minutes:
        raise Refusal({"reward": [f"The minimum is {hourly / 100:.2f} {currency} an hour."]})
    if study.maximum_allowed_time < shortest:
        raise Refusal({"maximum_allowed_time": [f"This must be at least {shortest} minutes."]})
    if len({code.code for code in codes}) < len(codes):
        raise Refusal({"completion_codes": ["Each code must be different."]})
    if any(each.action == "REQUEST_RETURN" and not each.return_reason for each in actions):
        raise Refusal({"completion_codes": ["REQUEST_RETURN needs a return_reason."]})
    return study
