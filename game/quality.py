"""Quality control: assesses a study's players, and acts on that and on the staff's decisions."""

import hashlib
import time
from datetime import timedelta

import numpy as np
from django.db.models import Sum
from django.utils import timezone

from crowd.models import Participant, Study
from game import holds
from game.evidence import Evidence
from game.models import Assessment, Guess, Reliability, Round
from game.rules.reliability import Estimates, estimate
from game.rules.verdicts import Verdicts, judge
from stories.selectors import tally_of

PILOT_PLAYERS = 10  # with fewer, a pair cannot count on a stranger coming by
REST_PER_SECOND_OF_WORK = 20
LEASE = timedelta(minutes=2)  # after which another process takes over from one that died
ROWS_PER_WRITE = 200


def assess_studies() -> None:
    """The recurring duty. A study rests in proportion to what its last assessment cost."""
    for study in Study.objects.exclude(assessment__rests_until__gt=timezone.now()):
        if is_assessed(study):
            continue
        Assessment.objects.get_or_create(study=study)
        own, now, started = Assessment.objects.filter(study=study), timezone.now(), time.monotonic()
        if own.filter(rests_until__lte=now).update(rests_until=now + LEASE):
            cpu = time.thread_time()
            assess(study)
            # Waiting for a busy database is no work, but fetching from one is.
            work = min(time.monotonic() - started, 2 * (time.thread_time() - cpu))
            rest = timedelta(seconds=REST_PER_SECOND_OF_WORK * work)
            own.update(rests_until=timezone.now() + rest)


def is_assessed(study: Study) -> bool:
    """Whether nothing has happened since the last assessment, and that left nothing undone."""
    return Assessment.objects.filter(study=study, state=_state_of(study)).exists()


def assess(study: Study) -> None:
    """Estimate every player's reliability, store it, and act on it."""
    study = Study.objects.get(pk=study.pk)
    state, evidence = _state_of(study), Evidence(study)
    found = estimate(evidence.guesses, len(evidence.players.trusted))
    verdicts = judge(found, evidence.guesses, evidence.players, evidence.rounds)
    if not study.screen_players:
        verdicts = Verdicts(verdicts.risk, *map(np.zeros_like, verdicts[1:]))
    _store(study, evidence, found, verdicts)
    changed = holds.with_wrong_trust(study.players.all())
    for player_id in changed:
        holds.update_trust(player_id)

    no_strangers = (
        not study.hands_out_work or len(np.unique(evidence.guesses.guesser)) < PILOT_PLAYERS
    )
    waived = verdicts.unchecked & no_strangers
    marks = _marks(evidence, verdicts._replace(unchecked=verdicts.unchecked & ~waived))
    done = holds.settle(study.rounds.all(), Guess.objects.filter(round__study=study), marks)
    guesses = evidence.guesses
    outcome = Assessment(
        study=study,
        state=state if done and not changed else "",
        waived=(waived[guesses.round] & guesses.live & guesses.correct).sum(),
    )
    Assessment.objects.bulk_create(
        [outcome], update_conflicts=True, unique_fields=["study"], update_fields=["state", "waived"]
    )


def apply_standing(participant: Participant) -> None:
    """Act on the participant's saved standing. In a transaction, call it before locking stories."""
    holds.update_trust(participant.pk)
    rounds = Round.objects.filter(describer=participant.pk)
    trusted = rounds.filter(describer__participant__standing=Participant.Standing.TRUSTED)
    marks = {pk: {"doubt": ""} for pk in trusted.exclude(doubt="").values_list("pk", flat=True)}
    holds.settle(rounds, Guess.objects.filter(guesser=participant.pk), marks)
    Assessment.objects.filter(study=participant.study_id).update(state="")


def _state_of(study: Study) -> str:
    """Changes with all that an assessment depends on: any move raises a player's version."""
    decided = study.participants.exclude(standing=Participant.Standing.ORDINARY).order_by("pk")
    facts = (
        study.players.aggregate(Sum("version")),
        list(decided.values_list("pk", "standing")),
        (tally_of(study).stories, study.hands_out_work, study.screen_players),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _store(study: Study, evidence: Evidence, found: Estimates, verdicts: Verdicts) -> None:
    guesses, size = evidence.guesses, len(verdicts.risk)
    columns = {
        "flag": verdicts.flag,
        "wants_checks": verdicts.wants_checks,
        "risk": verdicts.risk.round(2),
        "code_risk": found.code_by_player().round(2),
        "guesses": np.bincount(guesses.guesser, minlength=size),
        "guesses_right": np.bincount(guesses.guesser[guesses.correct], minlength=size),
        "clue_guesses": np.bincount(guesses.describer, minlength=size),
        "clue_guesses_right": np.bincount(guesses.describer[guesses.correct], minlength=size),
        "stranger_guesses": np.bincount(guesses.describer[~guesses.live], minlength=size),
    }
    for role, skill in {"guessing": found.guessing, "describing": found.describing}.items():
        names = role, f"{role}_low", f"{role}_high", f"{role}_risk"
        columns |= {name: values.round(2) for name, values in zip(names, skill, strict=True)}
    fields = ["player_id", *columns]
    stored = set(Reliability.objects.filter(player__study=study).values_list(*fields))
    rows = zip(*(c.tolist() for c in (evidence.player_ids, *columns.values())), strict=False)
    new = [Reliability(**dict(zip(fields, row, strict=True))) for row in rows if row not in stored]
    for start in range(0, len(new), ROWS_PER_WRITE):  # each batch in a transaction of its own
        Reliability.objects.bulk_create(
            new[start : start + ROWS_PER_WRITE],
            update_conflicts=True,
            unique_fields=["player"],
            update_fields=list(columns),
        )


def _marks(evidence: Evidence, verdicts: Verdicts) -> holds.Marks:
    marks: dict[int, dict[str, str]] = {}
    rounds, suspect, unchecked = evidence.rounds, verdicts.suspect, verdicts.unchecked
    # A live round starts out unchecked, and stays so until it is guessed or stored.
    known = ~rounds.first_table
    known[evidence.guesses.round] = True
    changed = (suspect != evidence.suspect) | (unchecked != evidence.unchecked)
    for at in np.flatnonzero(changed & known):
        doubt = Round.Doubt.SUSPECT if suspect[at] else Round.Doubt.UNCHECKED
        marks[int(evidence.round_ids[at])] = {
            "doubt": doubt if suspect[at] or unchecked[at] else ""
        }
    for at in np.flatnonzero((verdicts.ask != rounds.asked) & ~evidence.sampled):
        recheck = Round.Recheck.SUSPECT if suspect[at] else Round.Recheck.SPOT
        mark = marks.setdefault(int(evidence.round_ids[at]), {})
        mark["recheck"] = recheck if verdicts.ask[at] else ""
    return marks
