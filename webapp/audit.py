"""Checks every invariant of the stored data that no constraint already holds."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from crowd.models import Study
from game.dealing import story_counts
from game.models import Guess, Player, Round, Seat
from game.rules.targets import RETIRE_AFTER_ROUNDS, Result
from modelserver.jobs.models import Job
from releases.models import Release
from stories.models import Draft, SimilarityKey, Story
from stories.selectors import tally_of

EXAMPLES = 10


def find_problems() -> list[str]:
    with _one_snapshot():
        found = {rule: list(rows.values_list("pk", flat=True)) for rule, rows in _broken_rows()}
        found |= _story_faults()
        found["Studies whose running totals are off"] = _wrong_tallies()
    found["Releases whose archive is missing or changed"] = _damaged_releases()
    return [
        f"{rule}: {len(ids)} (id {', '.join(map(str, ids[:EXAMPLES]))})"
        for rule, ids in found.items()
        if ids
    ]


@contextmanager
def _one_snapshot() -> Iterator[None]:
    """So that a study can be audited while it runs, and without holding it up."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite takes the write lock.
    isolation = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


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
    counted = rounds.annotate(
        rights=Count("guesses", filter=Q(guesses__correct=True)),
        wrongs=Count("guesses", filter=Q(guesses__correct=False)),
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
        Player.objects.filter(phase__in=["waiting", "playing"], deadline=None),
    )
    yield "Jobs that succeeded without a run", Job.objects.filter(status="succeeded", run="")


def _has_seat(player: str, story: str) -> Exists:
    return Exists(Seat.objects.filter(player=OuterRef(player), story=OuterRef(story)))


def _story_faults() -> dict[str, list[int]]:
    results = defaultdict(list)
    played: Counter[int] = Counter()
    rounds = Round.objects.filter(lapse="")
    for story_id, imported, *result in rounds.values_list("story", "imported", *Result._fields):
        results[story_id].append(Result(*result))
        played[story_id] += not imported
    # A story's counts are brought up to date when its table is cleared.
    in_play = set(Round.objects.exclude(table=None).values_list("story", flat=True))
    strangers, miscounted = [], []
    for story in Story.objects.defer("text").iterator():
        if any(result.target not in story.names for result in results[story.pk]):
            strangers.append(story.pk)
        counts = story_counts(story.names, results[story.pk]).items()
        if story.pk not in in_play and any(getattr(story, key) != value for key, value in counts):
            miscounted.append(story.pk)
    return {
        "Stories with a target that is none of their names": strangers,
        "Stories whose counts differ from their rounds": miscounted,
        "Stories played past their retirement": [
            story_id for story_id, count in played.items() if count > RETIRE_AFTER_ROUNDS
        ],
    }


def _wrong_tallies() -> list[int]:
    def is_wrong(study: Study) -> bool:
        active, tally = study.stories.filter(status=Story.Status.ACTIVE), tally_of(study)
        totals = active.aggregate(stories=Count("pk"), total=Sum("verified", default=0))
        return totals != {"stories": tally.stories, "total": tally.verified}

    return [study.pk for study in Study.objects.all() if is_wrong(study)]


def _damaged_releases() -> list[int]:
    def is_intact(release: Release) -> bool:
        if not release.archive.storage.exists(release.archive.name or ""):
            return False
        with release.archive.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == release.sha256

    return [release.pk for release in Release.objects.all() if not is_intact(release)]
