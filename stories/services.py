import random
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from crowd import sql
from crowd.admission import assignment_as
from crowd.assignments import credit_story, note_activity
from crowd.models import Participant, Role, Study, new_code
from crowd.money.ledger import account_of
from stories.checks import Problem, check_story
from stories.models import Draft, SimilarityKey, Story, Tally
from stories.names import draw_names
from stories.selectors import may_write, open_draft, repeats_stored_story, story_row
from stories.similarity import similarity_keys
from stories.splits import split_for_new_group, split_sizes
from stories.typing_record import merged

DRAFT_HOLD = timedelta(minutes=30)
MAX_DRAFT_CHARACTERS = 20_000
REPEAT = Problem("repeat", "This is very close to a story we already have. Please write a new one.")
TOO_LATE = Problem("too_late", "Your task has ended, so this story cannot be sent.")
ALREADY_SENT = Problem("already_sent", "You have already sent a story about these names.")


def lock_stories(study: Study) -> None:
    """Make those who add stories to a study take turns, until the transaction ends."""
    Tally.objects.select_for_update(no_key=True).get_or_create(study=study)


def add_to_tally(*, study_id: int, change: Mapping[str, int]) -> None:
    if any(change.values()):
        sql.add(Tally, study_id, change)


def start_draft(*, writer: Participant) -> Draft | None:
    """The writer's unfinished draft, else a new one if the study has a place for it."""
    if draft := open_draft(writer):
        return draft
    names = draw_names(random.SystemRandom())
    with transaction.atomic():
        lock_stories(writer.study)
        if (draft := open_draft(writer)) or not may_write(writer):
            return draft
        return writer.drafts.create(names=names, held_until=timezone.now() + DRAFT_HOLD)


def save_draft(*, draft: Draft, text: str) -> None:
    Draft.objects.filter(pk=draft.pk, story=None).update(
        text=text[:MAX_DRAFT_CHARACTERS], held_until=timezone.now() + DRAFT_HOLD
    )


def record_typing(*, draft: Draft, field: str) -> None:
    if (record := merged(draft.typing, field)) != draft.typing:
        draft.typing = record
        Draft.objects.filter(pk=draft.pk, story=None).update(typing=record)


def submit_story(*, draft: Draft, text: str) -> list[Problem]:
    """Store the story once, however often it is sent, or keep it as a draft and say why."""
    problems = _problems_with(draft, text) or _store_unless_repeated(draft, text)
    if problems:
        save_draft(draft=draft, text=text)
    return problems


def _problems_with(draft: Draft, text: str) -> list[Problem]:
    study = draft.writer.study
    if len(text) > MAX_DRAFT_CHARACTERS:
        return [Problem("too_long", f"Please shorten the story to {study.max_words} words.")]
    return check_story(text, draft.names, min_words=study.min_words, max_words=study.max_words)


@transaction.atomic
def _store_unless_repeated(draft: Draft, text: str) -> list[Problem]:
    writer = draft.writer
    lock_stories(writer.study)
    if sent := Story.objects.filter(draft=draft).first():
        return [] if sent.text == text else [ALREADY_SENT]
    if repeats_stored_story(writer.study, text, draft.names):
        Draft.objects.filter(pk=draft.pk).update(repeats_refused=F("repeats_refused") + 1)
        return [REPEAT]
    if not _credit(writer):
        return [TOO_LATE]
    earlier_split = writer.stories.values_list("split", flat=True).first()
    story = Story(
        study=writer.study,
        public_id=f"{writer.study.slug}-{new_code().lower()}",
        text=text,
        names=draft.names,
        writer=writer,
        group=writer.pseudonym,
        split=earlier_split or split_for_new_group(split_sizes(writer.study)),
    )
    add_stories(study=writer.study, stories=[story])
    Draft.objects.filter(pk=draft.pk).update(story=story, text="", held_until=timezone.now())
    return []


def _credit(writer: Participant) -> bool:
    assignment = assignment_as(writer, Role.WRITE)
    assert assignment is not None, "only an assignment gets a draft"
    with account_of(assignment.pk) as account:
        if account.assignment.is_active:
            note_activity(account.assignment)
            credit_story(account)
        return account.assignment.is_active


def add_stories(*, study: Study, stories: Sequence[Story]) -> None:
    """Store, index and count new stories. The caller holds `lock_stories`."""
    Story.objects.bulk_create(stories, batch_size=1000)
    keys = (
        (story.pk, key) for story in stories for key in similarity_keys(story.text, story.names)
    )
    # About thirty rows a story, too many to build a model instance for each.
    with connection.cursor() as cursor:
        table = SimilarityKey._meta.db_table
        cursor.executemany(f'INSERT INTO {table} (story_id, "key") VALUES (%s, %s)', list(keys))
    added: Counter[str] = Counter()
    for story in stories:
        added.update(story.tally_share())
    add_to_tally(study_id=study.pk, change=added)


@transaction.atomic
def set_story_status(*, story_id: int, status: str) -> None:
    [story] = story_row(story_id, lock=True)
    if story.status != Story.Status.WITHDRAWN:
        add_to_tally(study_id=story.study_id, change=change_story(story, status=status))


def change_story(story: Story, **values: object) -> Counter[str]:
    """Update a locked story. The caller passes the result on to `add_to_tally`."""
    before = story.tally_share()
    vars(story).update(values)
    sql.update(story, *values)
    change = Counter(story.tally_share())
    change.subtract(before)
    return change
