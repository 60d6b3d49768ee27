"""A submission's life, from taking a place to approval."""

from webapp.standin.records import Refusal, Status, Study, Submission, new_id
from webapp.standin.store import Store

HOLDS_A_PLACE = {"RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED"}


def take(store: Store, study: Study, participant_id: str | None) -> Submission:
    participant = participant_id or new_id()
    blocklists = [each for each in study.filters if each.filter_id == "previous_studies_blocklist"]
    barred = store.submissions_of(*(id for each in blocklists for id in each.selected_values))
    others = store.submissions_of(study.id)
    if study.status != "ACTIVE":
        raise Refusal(f"The study is {study.status.lower()}.", 409)
    if any(each.participant == participant for each in others):
        raise Refusal("You have already taken this study.", 409)
    if any(each.participant == participant for each in barred):
        raise Refusal("You took an earlier study that rules this one out.", 409)
    if sum(each.status in HOLDS_A_PLACE for each in others) >= study.total_available_places:
        raise Refusal("The study is full.", 409)
    submission = Submission(study_id=study.id, participant=participant, started=store.now())
    return set_status(store, submission, "ACTIVE")


def complete(store: Store, submission: Submission, code: str) -> Submission:
    """A wrong code is accepted too, and left for the researcher to review."""
    if submission.completed:
        return submission
    _require(submission, "completed", {"ACTIVE"}, 409)
    codes = store.studies[submission.study_id].completion_codes
    actions = {action.action for each in codes if each.code == code for action in each.actions}
    submission.completed, submission.entered_code = store.now(), code
    if "REQUEST_RETURN" in actions:
        submission.return_requested = store.now()
    set_status(store, submission, "AWAITING REVIEW")
    return approve(store, submission) if "AUTOMATICALLY_APPROVE" in actions else submission


def approve(store: Store, submission: Submission) -> Submission:
    if submission.status == "APPROVED":
        return submission
    _require(submission, "approved", {"AWAITING REVIEW"})
    return set_status(store, submission, "APPROVED")


def request_return(store: Store, submission: Submission) -> Submission:
    _require(submission, "asked back", {"ACTIVE", "AWAITING REVIEW", "TIMED-OUT"})
    submission.return_requested = store.now()
    return store.submissions.put(submission)


def give_back(store: Store, submission: Submission) -> Submission:
    _require(submission, "returned", {"ACTIVE", "AWAITING REVIEW", "TIMED-OUT"}, 409)
    return set_status(store, submission, "RETURNED")


def time_out(store: Store, submission: Submission) -> Submission:
    _require(submission, "timed out", {"ACTIVE"}, 409)
    return set_status(store, submission, "TIMED-OUT")


def time_out_overdue(store: Store) -> None:
    for submission in [each for each in store.submissions if each.status == "ACTIVE"]:
        allowed = 60 * store.studies[submission.study_id].maximum_allowed_time
        if store.now() > submission.started + allowed:
            time_out(store, submission)


def set_status(store: Store, submission: Submission, status: Status) -> Submission:
    submission.status = status
    store.submissions.put(submission)
    for listener in store.listeners:
        listener(submission)
    return submission


def _require(submission: Submission, done: str, statuses: set[str], error: int = 400) -> None:
    if submission.status not in statuses:
        raise Refusal(f"A submission that is {submission.status} cannot be {done}.", error)
