"""The invariants of stories, rounds and releases."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.forms import model_to_dict

from crowd.models import Study
from game import holds
from game.models import IN_GAME, Guess, HiddenGuess, ModelGuess, Player, Round, Seat
from game.quality import is_assessed
from game.rules.targets import RETIRE_AFTER_ROUNDS, Result, played, story_counts
from modelserver.jobs.models import Job
from releases.models import Release
from stories.models import Draft, SimilarityKey, Story, Tally


def collected_faults() -> dict[str, list[int]]:
    found = {rule: list(rows.values_list("pk", flat=True)) for rule, rows in _broken_rows()}
    return found | _story_faults() | _quality_faults()


def _broken_rows() -> Iterator[tuple[str, QuerySet]]:
    stories, rounds, guesses = Story.objects, Round.objects, Guess.objects
    yield (
        "Stories without duplicate-detection keys",
        stories.filter(~Exists(SimilarityKey.objects.filter(story=OuterRef("pk")))),
    )
    yield (
        "Written stories without their draft, or by a writer of another study",
        stories.exclude(writer=None).filter(
            ~Exists(Draft.objects.filter(story=OuterRef("pk"), writer=OuterRef("writer")))
            | ~Q(writer__study=F("study"))
        ),
    )
    other_split = stories.filter(writer=OuterRef("writer")).exclude(split=OuterRef("split"))
    yield "Stories whose writer is in two splits", stories.filter(Exists(other_split))
    yield "Seats at the player's own story", Seat.objects.filter(story__writer=F("player"))
    yield "Seats in another study", Seat.objects.exclude(story__study=F("player__study"))
    yield "Rounds filed under another study", rounds.exclude(study=F("story__study"))
    yield (
        "Rounds whose describer never saw the story",
        rounds.filter(imported=False).filter(~_has_seat("describer", "story")),
    )
    modes = [mode for mode in Guess.Mode if mode != Guess.Mode.CHECK]
    counts = Q(guesses__void=False, guesses__mode__in=modes)
    counted = rounds.annotate(
        rights=Count("guesses", filter=counts & Q(guesses__correct=True)),
        wrongs=Count("guesses", filter=counts & Q(guesses__correct=False)),
    )
    yield (
        "Rounds whose counts differ from their guesses",
        counted.exclude(right=F("rights"), wrong=F("wrongs")),
    )
    yield "Rounds open at no table", rounds.filter(table=None, clue="", lapse="")
    occupied = Player.objects.filter(phase=Player.Phase.PLAYING).values("table")
    yield "Rounds left at an empty table", rounds.exclude(table=None).exclude(table__in=occupied)
    hit = Q(name=F("round__target"))
    yield (
        "Guesses marked wrongly",
        guesses.filter((hit & Q(correct=False)) | (~hit & Q(correct=True))),
    )
    yield (
        "Models' guesses marked wrongly, or without a clue",
        ModelGuess.objects.filter(
            (hit & Q(correct=False)) | (~hit & Q(correct=True)) | Q(round__clue="")
        ),
    )
    yield "Guesses without a clue", guesses.filter(round__clue="")
    yield "Guesses at the player's own clue", guesses.filter(round__describer=F("guesser"))
    yield (
        "Guesses by a player who never saw the story",
        guesses.filter(~_has_seat("guesser", "round__story")),
    )
    mutual = Player.objects.filter(
        pk=OuterRef("partner"), partner=OuterRef("pk"), table=OuterRef("table")
    )
    yield (
        "Players in a one-sided pair",
        Player.objects.exclude(partner=None).filter(~Exists(mutual)),
    )
    yield (
        "Players at work without a deadline",
        Player.objects.filter(IN_GAME, deadline=None),
    )
    yield "Jobs that succeeded without a run", Job.objects.filter(status="succeeded", run="")


def _has_seat(player: str, story: str) -> Exists:
    return Exists(Seat.objects.filter(player=OuterRef(player), story=OuterRef(story)))


def _story_faults() -> dict[str, list[int]]:
    results = defaultdict(list)
    for story_id, *result in Round.objects.values_list("story", *Result._fields):
        results[story_id].append(Result(*result))
    # A story's counts are brought up to date when its table is cleared.
    in_play = set(Round.objects.exclude(table=None).values_list("story", flat=True))
    strangers, miscounted, overplayed = [], [], []
    totals: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for story in Story.objects.defer("text").iterator():
        own = results[story.pk]
        totals[story.study_id].update(story.tally_share())
        if any(result.target not in story.names for result in own):
            strangers.append(story.pk)
        counts = story_counts(story.names, own).items()
        if story.pk not in in_play and any(getattr(story, key) != value for key, value in counts):
            miscounted.append(story.pk)
        if sum(not result.imported for result in played(own)) > RETIRE_AFTER_ROUNDS:
            overplayed.append(story.pk)
    kept = {
        tally.pk: Counter(model_to_dict(tally, exclude=["study"])) for tally in Tally.objects.all()
    }
    return {
        "Stories with a target that is none of their names": strangers,
        "Stories whose counts differ from their rounds": miscounted,
        "Stories played past their retirement": overplayed,
        "Studies whose running totals are off": [
            study for study in sorted({*totals, *kept}) if totals[study] != kept.get(study)
        ],
    }


def _quality_faults() -> dict[str, list[int]]:
    # Elsewhere, the next assessment may yet have to catch up with a flag or a decision.
    assessed = [study for study in Study.objects.all() if is_assessed(study)]
    rounds, hidden = Round.objects, HiddenGuess.objects
    hit = Q(name=F("round__target"))
    broken: dict[str, QuerySet] = {
        "Clues held or let through against their describer's trust": holds.wrongly_held(
            rounds.filter(study__in=assessed)
        ),
        "Guesses voided or counted against their guesser's trust": holds.wrongly_counted(
            Guess.objects.filter(round__study__in=assessed)
        ),
        "Checks or hidden stories at no table": rounds.filter(
            Q(is_check=True) | Q(story_hidden=True), table=None
        ),
        "Hidden guesses with a wrong mark": hidden.filter(
            (hit & Q(correct=False)) | (~hit & Q(correct=True))
        ),
        "Hidden guesses by a player who knew the story": hidden.filter(
            Q(round__describer=F("guesser"))
            | Q(round__guesses__guesser=F("guesser"), round__guesses__made_at__lt=F("made_at"))
        ),
    }
    players = Player.objects.filter(study__in=assessed)
    return {
        "Players whose trust differs from their flag and standing": holds.with_wrong_trust(players),
        **{rule: list(rows.values_list("pk", flat=True)) for rule, rows in broken.items()},
    }


def damaged_releases() -> list[int]:
    def is_intact(release: Release) -> bool:
        if not release.is_stored():
            return False
        with release.archive.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == release.sha256

    return [release.pk for release in Release.objects.all() if not is_intact(release)]
