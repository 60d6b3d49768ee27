"""What work a study has left, and how the guessing went."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from crowd.models import Study
from game.models import VERIFIED, Guess, Player, Round, Seat
from game.rules.targets import UNREAD
from stories.models import Story
from stories.selectors import tally_of


def target_met(study: Study) -> bool:
    tally = tally_of(study)
    return tally.verified >= study.expressions_per_story * tally.stories


def stories_to_play(study: Study, *, unseen_by: list[int]) -> QuerySet[Story]:
    """Neediest first. Once the target is met, only stories that nobody has read."""
    stories = Story.objects.filter(study=study, status=Story.Status.ACTIVE)
    stories = stories.filter(priority=UNREAD) if target_met(study) else stories
    seen = Seat.objects.filter(player__in=unseen_by, story=OuterRef("pk"))
    return (
        stories.filter(~Exists(seen), priority__isnull=False)
        .exclude(writer__in=unseen_by)
        .order_by("priority", "rounds_dealt", "rank")
    )


def _stored_clues(study: Study) -> QuerySet[Round]:
    return Round.objects.filter(study=study, stored=True, story__status=Story.Status.ACTIVE)


def clues_to_guess(study: Study, *, unseen_by: list[int]) -> QuerySet[Round]:
    """Players' clues first. Imported ones are released anyway, so they only serve the target."""
    clues = _stored_clues(study)
    clues = clues.filter(imported__in=[False]) if target_met(study) else clues
    seen = Seat.objects.filter(player__in=unseen_by, story=OuterRef("story"))
    return (
        clues.filter(~Exists(seen))
        .exclude(story__writer__in=unseen_by)
        .order_by("imported", "rank")
    )


def backlog(study: Study) -> QuerySet[Round]:
    # "IN", because SQLite uses no index for "NOT imported".
    return _stored_clues(study).filter(imported__in=[False])


def backlog_is_full(study: Study) -> bool:
    return backlog(study)[study.backlog_limit - 1 :].exists()


def work_remains(study: Study, *, unseen_by: list[int]) -> bool:
    return study.is_open and (
        clues_to_guess(study, unseen_by=unseen_by).exists()
        or stories_to_play(study, unseen_by=unseen_by).exists()
    )


def guess_accuracy(study: Study) -> dict[str, dict[str, int]]:
    """Right and total guesses by mode. `sample` is the rechecks that were drawn at random."""
    guesses = Guess.objects.filter(round__study=study)
    counts = {"guesses": Count("pk"), "right": Count("pk", filter=Q(correct=True))}
    by_mode = {row.pop("mode"): row for row in guesses.values("mode").annotate(**counts)}
    # A tie-break follows only a disagreement, so it would bias the sample.
    earlier = Guess.objects.filter(
        round=OuterRef("round"), mode=Guess.Mode.RECHECK, pk__lt=OuterRef("pk")
    )
    sampled = guesses.filter(round__recheck=Round.Recheck.SAMPLE, mode=Guess.Mode.RECHECK)
    by_mode["sample"] = sampled.filter(~Exists(earlier)).aggregate(**counts)
    return {mode: row for mode, row in sorted(by_mode.items()) if row["guesses"]}


def player_record(player: Player) -> dict[str, int]:
    guessing = player.guesses.aggregate(
        guesses=Count("pk"), guessed_right=Count("pk", filter=Q(correct=True))
    )
    return guessing | player.described.exclude(clue="").aggregate(
        clues=Count("pk"),
        understood=Count("pk", filter=VERIFIED),
        unguessed=Count("pk", filter=Q(right=0, wrong=0)),
    )
