"""Sets the bots' diaries against the database. It trusts none of the product's own totals."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from benchmarks.faults.witnesses import Diary, Testimony
from crowd.models import Assignment, Entry, Study
from game.models import Guess, HiddenGuess
from webapp.rehearsal.report import lost_work

Kind = Entry.Kind
BASE_PAY = (Kind.INTRO, Kind.STORY, Kind.GUARANTEE)


def compare(study: Study, record: Testimony) -> dict[str, Any]:
    lost, doubled = Counter(lost_work(study, record)), Counter(_stored_twice(study))
    booked: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for assignment, kind, amount in study.entries.values_list("assignment", "kind", "amount"):
        booked[assignment][kind] += amount
    admitted = study.assignments.select_related("participant")
    assignments = {own.participant.recruiter_id: own for own in admitted}
    bonuses, unpaid = _bonuses_possible(study, record), Counter[str]()
    for diary in record.diaries:
        if (own := assignments.get(diary.recruiter_id)) is None:
            lost["earnings"] += diary.earned > 0
            continue
        sums = booked[own.pk]
        lost.update(_not_kept(diary, own, sums))
        doubled.update(_overpaid(diary, own, sums, bonuses[own.participant.token]))
        if not diary.codes or sum(sums[kind] for kind in BASE_PAY) < own.terms.reward:
            unpaid[f"{own.role}, {own.status} after {own.stories_done} stories"] += 1
    diaries = record.diaries
    return {
        "acknowledged": {
            "stories": len(record.stories),
            "clues": len(record.clues),
            "guesses": len(record.guesses) + len(record.hidden_guesses),
            "earnings": sum(diary.earned > 0 for diary in diaries),
            "codes": sum(len(diary.codes) for diary in diaries),
        },
        "participants": len(diaries),
        "lost": lost.total(),
        "lost_by_kind": dict(+lost),
        "doubled": doubled.total(),
        "doubled_by_kind": dict(+doubled),
        "timed_out": sum(diary.timed_out for diary in diaries),
        "parted": sum(diary.parted for diary in diaries),
        "unpaid": unpaid.total(),
        "unpaid_by_kind": dict(unpaid),
    }


def _not_kept(diary: Diary, own: Assignment, sums: Counter[str]) -> dict[str, int]:
    finished = diary.stories_written + diary.stories_shown_done
    return {
        "earnings": sums.total() < diary.earned,
        "story_pay": sums[Kind.STORY] < finished * own.terms.story_pay,
        "codes": len(diary.codes - {own.participant.completion_code}),
    }


def _overpaid(diary: Diary, own: Assignment, sums: Counter[str], bonuses: int) -> dict[str, int]:
    terms, stories = own.terms, diary.stories_written + len(diary.tables)
    stories += not diary.codes  # one that gave up may have had a story under way
    assert diary.left_at is not None
    return {
        "story_pay": sums[Kind.STORY] > stories * terms.story_pay,
        "base_pay": sum(sums[kind] for kind in BASE_PAY) > terms.reward,
        "bonuses": sums[Kind.BONUS] > bonuses * terms.bonus,
        "waiting_pay": sums[Kind.WAITING] > terms.wait_pay(diary.left_at - diary.came_at),
    }


def _bonuses_possible(study: Study, record: Testimony) -> Counter[str]:
    """By cookie: one for each clue that a bot gave, and for each guess that it made."""
    describers = dict(study.rounds.values_list("pk", "describer__participant__token"))
    clues = Counter(describers.get(round_id) for round_id, _ in record.clues)
    return clues + Counter(cookie for _, cookie, _ in record.guesses)


def _stored_twice(study: Study) -> dict[str, int]:
    """A bot never sends the same story twice, nor the same clue on one story."""
    own, clues = {"round__study": study}, study.rounds.exclude(clue="")
    return {
        "participants": _repeats(study.assignments.values_list("participant__recruiter_id")),
        "stories": _repeats(study.stories.values_list("text")),
        "clues": _repeats(clues.values_list("describer", "story", "clue")),
        "guesses": _repeats(Guess.objects.filter(**own).values_list("round", "guesser")),
        "hidden_guesses": _repeats(
            HiddenGuess.objects.filter(**own).values_list("round", "guesser")
        ),
    }


def _repeats(rows: Iterable[Hashable]) -> int:
    return sum(count - 1 for count in Counter(rows).values())
