"""What an admin does to recruit. It is stored first; `tending` then tells the recruiter."""

from dataclasses import asdict

from crowd.errors import Refused
from crowd.models import Posting, Source, Study, new_code
from crowd.money.amounts import money
from crowd.money.budget import free_money
from crowd.recruiters.choice import recruiter_of

State = Posting.State


def unready(study: Study, role: str) -> list[str]:
    """What must be put right before people can be recruited for this role."""
    terms = study.terms(role)
    one_place = study.place_cost(terms)
    needs = {
        "The study is closed.": study.hands_out_work,
        "Say who runs the study, under Contact.": study.contact,
        f"The budget cannot cover one place, at {money(one_place, study.currency)}.": (
            free_money(study) >= one_place
        ),
        "The hourly pay is under the study's own floor.": (
            not terms.reward or study.hourly_pay >= study.hourly_floor
        ),
    }
    own = [need for need, met in needs.items() if not met]
    return recruiter_of(study).unready() + (own if study.is_recruited else [])


def create_posting(*, posting: Posting, site: str) -> None:
    """Store a draft, at the study's present pay."""
    study = posting.study
    _require_ready(posting)
    posting.site, posting.fixed_terms = site, asdict(study.terms(posting.role))
    if study.recruiter != Source.EXTERNAL:
        posting.completion_code, posting.completion_url = new_code(), ""
    posting.save()


def set_posting_state(*, posting: Posting, state: str) -> None:
    """Publish or resume (active), pause, or close for good. Nobody inside is affected."""
    if state == posting.state:
        return
    if posting.state == State.CLOSED:
        raise Refused("A closed posting stays closed. Make a new one.")
    if state == State.DRAFT or (posting.state, state) == (State.DRAFT, State.PAUSED):
        raise Refused(f"A posting cannot go from {posting.state} to {state}.")
    if posting.state == State.DRAFT and state == State.ACTIVE:
        _require_ready(posting)
        if posting.terms != posting.study.terms(posting.role):
            raise Refused("The study's pay has changed since this draft. Close it; make a new one.")
    if not Posting.objects.filter(pk=posting.pk, state=posting.state).update(state=state):
        raise Refused("Somebody else has just changed this posting.")
    posting.state = state


def set_places(*, posting: Posting, places: int) -> None:
    if posting.state == State.CLOSED:
        raise Refused("A closed posting stays closed. Make a new one.")
    if places < posting.places_offered:
        raise Refused(f"{posting.places_offered} places are already offered; pause it instead.")
    posting.places = places
    posting.save(update_fields=["places"])


def _require_ready(posting: Posting) -> None:
    if needs := unready(posting.study, posting.role):
        raise Refused(" ".join(needs), reason="unready")
