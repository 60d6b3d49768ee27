from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.utils import timezone

from crowd.admission import assignment_as
from crowd.models import Assignment, Origin, Participant, Role, Study
from crowd.sql import Prepared
from stories.models import Draft, SimilarityKey, Story, Tally
from stories.similarity import SUSPICIOUS_KEYS, nearly_same, shingles_of, similarity_keys

LIKELIEST_REPEATS = 20


@Prepared
def story_row(story: int, *, lock: bool) -> QuerySet[Story]:
    row = Story.objects.filter(pk=story)
    return row.select_for_update(no_key=True) if lock else row


def tally_of(study: Study) -> Tally:
    return _tally.first(study.pk) or Tally(study=study)


@Prepared
def _tally(study: int) -> QuerySet[Tally]:
    return Tally.objects.filter(study=study)


def may_write(writer: Participant) -> bool:
    """Whether the study has a place for one more story by this person."""
    study = writer.study
    places = study.target_stories - tally_of(study).stories
    own = assignment_as(writer, Role.WRITE)
    if not study.hands_out_work or places <= 0 or (own and own.stories_done >= own.terms.stories):
        return False
    # A draft whose writer has left can never be sent, so it holds no place. As a value and not a
    # join, so that the search starts from the few held drafts and not from the study's people.
    job = Assignment.objects.filter(participant=OuterRef("writer"), role=Role.WRITE)
    at_work_in = Subquery(job.filter(status=Assignment.Status.ACTIVE).values("study"))
    under_way = Draft.objects.filter(held_until__gt=timezone.now()).alias(study=at_work_in)
    return under_way.filter(study=study.pk).count() < places


def open_draft(writer: Participant) -> Draft | None:
    return _open_draft.first(writer.pk)


@Prepared
def _open_draft(writer: int) -> QuerySet[Draft]:
    return Draft.objects.filter(writer=writer, story=None)


def repeats_stored_story(study: Study, text: str, names: list[str]) -> bool:
    """A rehearsal looks only at itself; any other study at all that are no rehearsal."""
    shingles = shingles_of(text, names)
    matches = SimilarityKey.objects.filter(key__in=similarity_keys(text, names))
    if study.origin == Origin.BOT:
        matches = matches.filter(story__study=study)
    else:
        matches = matches.exclude(story__study__origin=Origin.BOT)
    likeliest = matches.values("story").annotate(shared=Count("id"))
    likeliest = likeliest.filter(shared__gte=SUSPICIOUS_KEYS).order_by("-shared")
    suspects = Story.objects.filter(pk__in=likeliest.values("story")[:LIKELIEST_REPEATS])
    return any(
        nearly_same(shingles, shingles_of(*suspect))
        for suspect in suspects.values_list("text", "names")
    )
