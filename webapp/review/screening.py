"""Gathers evidence about whatever is new, away from the workers' requests."""

from collections.abc import Iterator
from zlib import crc32

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from crowd.models import Origin, Participant, Study
from game.models import Report, Round
from stories.models import Story
from webapp.review.cases import file_evidence
from webapp.review.evidence import authorship
from webapp.review.evidence.content import content_signs
from webapp.review.evidence.copies import Library, fingerprint
from webapp.review.evidence.signs import Kind, Sign
from webapp.review.models import Finding, Fingerprint, ScreenedClue
from webapp.review.players import screen_players

BATCH = 200  # rows a transaction, so that no move waits long for SQLite's write lock
SAMPLE_ONE_IN = 50
GUESSES_TO_JUDGE = 8
CHANCE = 0.25


def screen_all() -> None:
    for study in Study.objects.order_by("-pk"):
        catch_up(study)


def catch_up(study: Study) -> None:
    """Screen all that the study has gained. It is safe to run twice at once."""
    _screen_stories(study)
    _screen_clues(study)
    _file_reports(study)
    _file_unguessable(study)
    screen_players(study)


def _batches(rows: QuerySet) -> Iterator[QuerySet]:
    """The rows that match now; those that come meanwhile are for the next run."""
    ids = sorted(rows.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        yield rows.model.objects.filter(pk__in=ids[start : start + BATCH]).order_by("pk")


def _screen_stories(study: Study) -> None:
    """An imported story is not screened, but a written one may be a copy of it."""
    new = study.stories.exclude(writer=None).exclude(fingerprint__screened=True)
    batches = list(_batches(new))
    if not batches:
        return
    library = _library(study)
    for batch in batches:
        stories = batch.select_related("study", "writer", "draft")
        found = [(story, _story_signs(story, library)) for story in stories]
        # Marked last, so that a crash repeats work and never skips it.
        for story, signs in found:
            if signs:
                file_evidence(subject=story, signs=signs)
        Fingerprint.objects.filter(story__in=batch).update(screened=True)


def _library(study: Study) -> Library:
    """A rehearsal is compared with itself; any other study with all that are no rehearsal."""
    rivals = Q(study=study) if study.origin == Origin.BOT else ~Q(study__origin=Origin.BOT)
    stories = Story.objects.filter(rivals)
    for batch in _batches(stories.filter(fingerprint=None)):
        texts = batch.values_list("pk", "text", "names")
        new = [Fingerprint(pk=pk, phrases=fingerprint(text, names)) for pk, text, names in texts]
        Fingerprint.objects.bulk_create(new, ignore_conflicts=True)
    stored = stories.exclude(fingerprint=None).values_list("pk", "fingerprint__phrases")
    return Library({pk: bytes(phrases) for pk, phrases in stored})


def _story_signs(story: Story, library: Library) -> list[Sign]:
    signs = [*content_signs(story.text, story.names), *authorship.boilerplate(story.text)]
    signs += library.signs(story.pk)
    if draft := getattr(story, "draft", None):
        characters = len(story.text)
        signs += authorship.refused_repeats(draft.repeats_refused)
        signs += authorship.pasting(draft.typing, characters=characters)
        if story.study.origin != Origin.BOT:  # bots neither type nor take a person's time
            seconds = (story.created_at - draft.started_at).total_seconds()
            signs += authorship.implausible_typing(
                draft.typing, characters=characters, seconds=seconds
            )
    if story.writer and story.writer.standing == Participant.Standing.EXCLUDED:
        signs.append(Sign(Kind.WRITER, 0.8, "Its writer is excluded.", holds=True))
    if not signs and crc32(story.public_id.encode()) % SAMPLE_ONE_IN == 0:
        signs.append(Sign(Kind.SAMPLE, 0.01, "Nothing was found. It was drawn at random."))
    return signs


def _screen_clues(study: Study) -> None:
    new = study.rounds.filter(imported=False, screenedclue=None).exclude(clue="")
    for batch in _batches(new):
        clues = list(batch.values_list("pk", "clue", "story__names"))
        for pk, clue, names in clues:
            if signs := content_signs(clue, names):
                _file_clue(Round.objects.get(pk=pk), signs)
        marks = [ScreenedClue(pk=pk) for pk, *_ in clues]
        ScreenedClue.objects.bulk_create(marks, ignore_conflicts=True)


def _file_clue(round: Round, signs: list[Sign]) -> None:
    """The describer answers for it. Holding the story keeps it from guessers and releases."""
    summary = f"A clue by {round.describer}: " + " ".join(sign.summary for sign in signs)
    holds = any(sign.holds for sign in signs)
    sign = Sign(Kind.CLUE, max(sign.weight for sign in signs), summary, holds, source=round.pk)
    if round.describer:
        file_evidence(subject=round.describer.participant, signs=[sign])
    if holds:
        file_evidence(subject=round.story, signs=[sign])


def _file_reports(study: Study) -> None:
    filed = Finding.objects.filter(kind=Kind.REPORT, source=OuterRef("pk"))
    for report in Report.objects.filter(~Exists(filed), story__study=study):
        sign = Sign(Kind.REPORT, 0.8, f"A player reported: {report}.", True, source=report.pk)
        file_evidence(subject=report.story, signs=[sign])


def _file_unguessable(study: Study) -> None:
    """With one describer the fault may be theirs, and not the story's."""
    filed = Finding.objects.filter(kind=Kind.UNGUESSABLE, case__story=OuterRef("pk"))
    poor = study.stories.filter(~Exists(filed), verified__lte=2, rounds_dealt__gte=4)
    totals = poor.annotate(
        right=Sum("rounds__right"),
        guesses=Sum(F("rounds__right") + F("rounds__wrong")),
        describers=Count("rounds__describer", distinct=True),
    )
    for story in totals.filter(
        guesses__gte=GUESSES_TO_JUDGE, right__lte=CHANCE * F("guesses"), describers__gt=1
    ):
        summary = f"{story.right} of {story.guesses} guesses were right: no better than chance."
        file_evidence(subject=story, signs=[Sign(Kind.UNGUESSABLE, 0.4, summary)])
