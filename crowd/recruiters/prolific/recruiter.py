"""Prolific, and its stand-in, in Epithet's terms."""

import json
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache

from django.conf import settings

from crowd.errors import Refused
from crowd.models import Assignment, Posting, Study
from crowd.money.amounts import money
from crowd.recruiters.base import Exit, Recruiter, Visitor, fingerprint, id_in
from crowd.recruiters.errors import Rejected, Unavailable
from crowd.recruiters.prolific.api import ProlificApi
from crowd.recruiters.prolific.signatures import Forged, entry_claims

LEAST_HOURLY_PAY = {"GBP": 600, "USD": 800}
NOT_YOURS = "Prolific does not know this link. Please open the study from your Prolific account."

_client = lru_cache(maxsize=8)(ProlificApi)  # which keeps the signing keys


class Prolific(Recruiter):
    name = "Prolific"
    bonus_patience = timedelta(hours=6)  # Prolific's own word is "minutes"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.study_fields: dict[str, object] = {}
        self.workspace, self.app_url = study.workspace, "https://app.prolific.com"

    @property
    def api(self) -> ProlificApi:
        return _client(settings.PROLIFIC_URL, settings.PROLIFIC_TOKEN)

    def unready(self) -> list[str]:
        study = self.study
        least = LEAST_HOURLY_PAY.get(study.currency, 0)
        needs = {
            "Start the server with your API token in PROLIFIC_TOKEN.": settings.PROLIFIC_TOKEN,
            "Start it with its https:// address in EPITHET_URL: see docs/deploying.md.": (
                settings.PUBLIC_URL.startswith("https:")
            ),
            "Under Settings, enter the id of your Prolific workspace.": study.workspace,
            "Prolific pays in GBP or USD: set that currency under Settings.": least,
            f"Prolific asks for {money(least, study.currency)} an hour or more.": (
                study.hourly_pay >= least
            ),
        }
        return [need for need, met in needs.items() if not met]

    def require_same_currency(self) -> None:
        theirs, ours = self.api.workspace(self.workspace).currency, self.study.currency
        if theirs != ours:
            raise Rejected(f"The workspace pays in {theirs}, but the study counts in {ours}.", 409)

    def identify(self, posting: Posting, query: Mapping[str, str]) -> Visitor:
        """The link's ids prove nothing until our records, a signature or Prolific bear them out."""
        person, submission = id_in(query, "PROLIFIC_PID"), id_in(query, "SESSION_ID")
        own = posting.assignments.filter(participant__fingerprint=fingerprint(self.study, person))
        if not own.filter(submission_id=submission).exists():
            token = query.get("prolific_token", "")
            confirmed = self._ids_for(submission, token, must_be_open=not own.exists())
            if confirmed != (person, submission, posting.remote_id):
                raise Refused(NOT_YOURS, reason="bad_link")
        return Visitor(person, submission)

    def _ids_for(self, submission_id: str, token: str, *, must_be_open: bool) -> tuple[object, ...]:
        try:
            if claims := token and entry_claims(token, self.api):
                return claims.get("PROLIFIC_PID"), claims["sub"], claims.get("STUDY_ID")
            found = self.api.submission(submission_id)
        except Forged:
            return ()
        except Rejected as error:
            if error.status != 404:
                raise
            return ()
        if must_be_open and found.status not in ("ACTIVE", "RESERVED"):
            raise Refused("Prolific has closed this submission.", reason="bad_link")
        return found.participant_id, found.id, found.study_id

    def exit_for(self, assignment: Assignment) -> Exit:
        if assignment.posting is None or assignment.status != Assignment.Status.COMPLETED:
            return self.exit_unfinished()
        code = assignment.posting.completion_code
        return Exit(code, f"{self.app_url}/submissions/complete?cc={code}")

    def exit_unfinished(self) -> Exit:
        """With no code: any code would submit the work, which Prolific in the end approves."""
        return Exit(url=f"{self.app_url}/submissions")

    def tell(self, assignment: Assignment, message: str) -> None:
        assert assignment.posting is not None
        self.api.message(assignment.participant.recruiter_id, assignment.posting.remote_id, message)


class StandIn(Prolific):
    """Whichever process serves the stand-in writes down where."""

    name = "the stand-in for Prolific"
    bonus_patience = timedelta(seconds=10)

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        card = settings.STAND_IN_CARD
        self._card = json.loads(card.read_text()) if card.exists() else {}
        self.workspace = f"{self._card.get('workspace')}-{study.currency}"
        self.app_url = self._card.get("url", "")
        rates = {"fee_percent": str(study.fee_percent), "vat_percent": str(study.tax_percent)}
        self.study_fields = {"standin_rates": rates}

    @property
    def api(self) -> ProlificApi:
        if not self.app_url:
            raise Unavailable("The stand-in is not running; the server starts it within seconds.")
        return _client(self.app_url, self._card["token"], timeout=3)

    def unready(self) -> list[str]:
        return []
