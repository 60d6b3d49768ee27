"""What an ethics board asks for, from the study's real settings."""

from dataclasses import dataclass

from django.template.loader import render_to_string

from crowd import qualification
from crowd.assignments import TRIES
from crowd.models import Role, Study
from crowd.money.amounts import money
from webapp.dashboard.inventory import Holding, inventory

# The box on the consent page. A test keeps the two alike.
DECLARATION = "I am 18 or older, I agree to take part, and what I write here may be published."


@dataclass(frozen=True)
class ScreeningQuestion:
    text: str
    answer: str
    others: list[str]


@dataclass(frozen=True)
class RoleSheet:
    role: str
    offers_html: list[str]  # as shown above the consent, for each set of terms on offer
    instructions: str
    questions: list[ScreeningQuestion]


@dataclass(frozen=True)
class EthicsPack:
    protocol_version: int
    consent_version: int
    consent: str
    declaration: str
    roles: list[RoleSheet]
    qualification_story: str
    qualification_tries: int
    debrief: str
    pay: list[str]
    inventory: list[Holding]
    withdrawal: list[str]


def ethics_pack(study: Study, *, with_money: bool) -> EthicsPack:
    return EthicsPack(
        protocol_version=study.protocol_version,
        consent_version=study.consent_version,
        consent=study.full_consent,
        declaration=DECLARATION,
        roles=[_sheet(study, role, with_money=with_money) for role in Role.values],
        qualification_story=qualification.STORY if study.qualification else "",
        qualification_tries=TRIES,
        debrief=study.debrief,
        pay=_pay(study) if with_money else [],
        inventory=inventory(study),
        withdrawal=_withdrawal(study),
    )


def _sheet(study: Study, role: str, *, with_money: bool) -> RoleSheet:
    """A posting keeps the terms that it was made with, whatever the settings now say."""
    posted = study.postings.filter(role=role).exclude(state="closed").order_by("pk")
    on_offer = dict.fromkeys([study.terms(role), *(posting.terms for posting in posted)])
    offers = [render_to_string("crowd/offer.html", {"role": role, "terms": t}) for t in on_offer]
    asked = qualification.QUESTIONS[role] if study.qualification else []
    questions = [ScreeningQuestion(q.text, q.answer, list(q.others)) for q in asked]
    return RoleSheet(role, [*offers] if with_money else [], study.instructions(role), questions)


def _pay(study: Study) -> list[str]:
    rate, floor = (money(sum_, study.currency) for sum_ in (study.hourly_pay, study.hourly_floor))
    return [
        f"Base pay is set at {rate} an hour of the expected time. No wrong guess, partner's "
        "drop-out or reviewer's decision lowers it.",
        f"Waiting is paid at that rate. After {study.wait_seconds} seconds of it in all, a player "
        "is not kept waiting again.",
        "Whoever fails the questions is paid for the introduction. Whoever stops early is paid for "
        "that and for each finished story.",
        f"Real hourly pay is measured with reading and waiting. Admins are warned when it is under "
        f"{floor}, and can top everyone up to that.",
        "The money for a whole assignment is set aside before it starts.",
    ]


def _withdrawal(study: Study) -> list[str]:
    of_recruited = [
        "They keep their pay, and so do those who played with them or on their stories.",
        f"The recruiter's id is erased {study.retention_days} days after the work, or sooner on "
        "request. Erasure waits until all is paid and every message is answered. The recruiter's "
        "own records are not affected.",
    ]
    return [
        "Anyone can withdraw at any time, without a reason, from the link at the foot of each "
        "page. Their stories and clues leave the game and all later releases, and their guesses "
        "no longer count.",
        "Other people's clues about a withdrawn story are left out of later releases with it.",
        *(of_recruited if study.is_recruited else []),
        "Withdrawn work stays in the database under the random code. Only an unfinished draft is "
        "deleted.",
        "Earlier releases do not change, and copies cannot be called back. The person is shown "
        "which releases hold their work.",
        "Epithet does not reach into backups. They hold erased ids and withdrawn work until you "
        "delete them, and after restoring one you must repeat later withdrawals.",
        f"Anyone can report a problem or dispute a decision, and is promised a person's answer "
        f"within {study.answer_days} days.",
    ]
