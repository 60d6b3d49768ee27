"""The invariants of the ledger, the budget and payments."""

from collections import Counter, defaultdict

from django.db.models import BigIntegerField, Count, Exists, F, OuterRef, Q, Sum
from django.db.models.functions import Cast

from crowd.models import (
    Assignment,
    Budget,
    Consent,
    Entry,
    Participant,
    Payment,
    Posting,
    Study,
    Submission,
)
from crowd.models.money import PAID, SPENT
from crowd.models.work import HOLDS_PLACE
from game.hard_clues import MISSED
from game.models import Guess, Round
from game.rules.hardness import PEOPLE_RIGHT

Kind = Entry.Kind
BASE_PAY = (Kind.INTRO, Kind.STORY, Kind.GUARANTEE)


def money_faults() -> dict[str, list[int]]:
    bonuses, hard_bonuses = (
        Entry.objects.filter(kind=kind).annotate(round=Cast("ref", BigIntegerField()))
        for kind in (Kind.BONUS, Kind.HARD_BONUS)
    )
    person = OuterRef("assignment__participant")
    described = Round.objects.filter(pk=OuterRef("round"), describer=person).exclude(clue="")
    guessed = Guess.objects.filter(round=OuterRef("round"), guesser=person, correct=True)
    # Guesses that were voided afterwards count here, since pay is never taken back.
    hits = Count("guesses", filter=Q(guesses__correct=True) & ~Q(guesses__mode=Guess.Mode.CHECK))
    hard = described.filter(MISSED).annotate(hits=hits).filter(hits__gte=PEOPLE_RIGHT)
    consent = Consent.objects.filter(
        participant=OuterRef("pk"), version=OuterRef("consent_version")
    )
    written = Assignment.objects.filter(role="write").annotate(n=Count("participant__stories"))
    seated = Assignment.objects.filter(role="play").annotate(n=Count("player__seats"))
    broken = {
        "Bonuses for a round that the person did not win": bonuses.filter(
            ~Exists(described), ~Exists(guessed)
        ),
        "Bonuses for a hard clue that is not hard, or not the person's": hard_bonuses.filter(
            ~Exists(hard)
        ),
        "Ledger entries of another study or currency": Entry.objects.filter(
            ~Q(currency=F("study__currency"))
            | (Q(assignment__isnull=False) & ~Q(study=F("assignment__study")))
        ),
        "Payments sent without a confirmed payout": Payment.objects.filter(
            state__in=["queued", "unknown", "sent"]
        ).exclude(payout__state="confirmed"),
        "Participants without their consent on record": Participant.objects.filter(
            ~Exists(consent)
        ),
        "Writers credited for other stories than they wrote": written.exclude(stories_done=F("n")),
        "Players credited for more stories than they saw": seated.filter(stories_done__gt=F("n")),
        "Players credited for other stories than they played": Assignment.objects.filter(
            player__isnull=False
        )
        .exclude(stories_done=F("player__stories_done"))
        .exclude(submission=Submission.APPROVED, stories_done__lt=F("player__stories_done")),
        "Postings whose places are miscounted": Posting.objects.alias(
            held=Count("assignments", filter=Q(assignments__status__in=HOLDS_PLACE))
        ).exclude(places_held=F("held")),
    }
    found = {rule: list(rows.values_list("pk", flat=True)) for rule, rows in broken.items()}
    return found | _account_faults() | _budget_faults()


def _account_faults() -> dict[str, list[int]]:
    booked: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for pk, kind, total in Entry.objects.values_list("assignment", "kind").annotate(Sum("amount")):
        booked[pk][kind] = total
    paid_bonuses = Payment.objects.filter(kind=Payment.Kind.BONUS, state=Payment.State.PAID)
    sent = Counter(dict(paid_bonuses.values_list("assignment").annotate(Sum("amount"))))
    hard = Counter(Entry.objects.filter(kind=Kind.HARD_BONUS).values_list("assignment", flat=True))
    faults = defaultdict(list)
    for own in Assignment.objects.iterator():
        sums, terms = booked[own.pk], own.terms
        base = sum(sums[kind] for kind in BASE_PAY)
        earned = sums.total() - sum(sums[kind] for kind in SPENT)
        approved, completed = own.submission == Submission.APPROVED, own.status == "completed"
        rewards = {terms.reward * approved} if own.submission else {0, terms.reward * completed}
        holds = {
            "Assignments whose totals differ from the ledger": (own.earned, own.paid)
            == (earned, sum(sums[kind] for kind in PAID)),
            "Assignments with the wrong base pay": (
                sums[Kind.STORY] == own.stories_done * terms.story_pay
                and (base + own.base_left == terms.reward or not (completed or own.is_active))
                and base <= terms.reward
            ),
            "Assignments with the wrong pay for waiting": (
                sums[Kind.WAITING] == terms.wait_pay(own.waited)
            ),
            "Assignments with the wrong bonus for a hard clue": (
                sums[Kind.HARD_BONUS] == hard[own.pk] * terms.hard_bonus
            ),
            "Assignments whose payments differ from the ledger": (
                sums[Kind.BONUS_PAID] == sent[own.pk] and sums[Kind.REWARD_PAID] in rewards
            ),
        }
        for rule in (rule for rule, held in holds.items() if not held):
            faults[rule].append(own.pk)
    return faults


def _budget_faults() -> dict[str, list[int]]:
    claims: Counter[int] = Counter()
    for own in Assignment.objects.iterator():
        claims[own.study_id] += own.claim
    for posting in Posting.objects.all():
        claims[posting.study_id] += posting.claim
    spending = Entry.objects.filter(kind__in=SPENT).values_list("study").annotate(Sum("amount"))
    spent = Counter(dict(spending))
    kept = {budget.pk: (budget.claims, budget.spent) for budget in Budget.objects.all()}
    studies = list(Study.objects.order_by("pk"))
    return {
        "Studies whose budget totals are off": [
            study.pk
            for study in studies
            if kept.get(study.pk, (0, 0)) != (claims[study.pk], spent[study.pk])
        ],
        "Studies that have spent past their budget": [s.pk for s in studies if spent[s.pk] > s.cap],
    }
