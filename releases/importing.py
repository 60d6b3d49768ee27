"""Loads stories from elsewhere: checked for structure only, and kept as they are."""

from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path

from django.db import connection, transaction

from crowd.errors import Refused
from crowd.models import Study
from crowd.services import ensure_study
from game.dealing import recount
from game.models import RELEASED, Round
from game.rules.targets import Result, story_counts
from modelserver.jsonl import read_jsonl
from modelserver.records import StoryRecord
from modelserver.tasks.files import split_of_file
from stories.models import Story
from stories.services import add_stories, add_to_tally, lock_stories
from stories.splits import split_for_new_group

Expressions = Counter[tuple[str, str]]  # (text, target); two players may well say the same


def import_stories(
    *, path: Path, slug: str, origin: str | None = None, **study_settings: object
) -> dict[str, int]:
    """All or nothing. Returns what was new, so a repeat adds nothing."""
    records = _read(path)
    origin = _agreed_origin(records, origin)
    with transaction.atomic():
        study = ensure_study(slug=slug, origin=origin, **{"target_stories": 0, **study_settings})
        # Stories before the totals, in the game's own lock order.
        list(study.stories.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        lock_stories(study)
        stored = {story.public_id: story for story in study.stories.all()}
        if stored:
            _hold_out_by_file_name(records, path)
        new = {
            record.id: _new_story(study, record) for record in records if record.id not in stored
        }
        _fill_in_splits([*stored.values(), *new.values()])
        add_stories(study=study, stories=list(new.values()))

        known = _stored_expressions(study)
        rounds = []
        for record in records:
            story = new.get(record.id) or stored[record.id]
            _require_same(record, story.text, story.names, f"the study {slug!r}")
            added = Counter((e.text, e.target) for e in record.expressions) - known[story.pk]
            rounds += [
                Round(study=study, story=story, clue=text, target=target, imported=True)
                for text, target in added.elements()
            ]
        Round.objects.bulk_create(rounds, batch_size=1000)
        for story in {r.story for r in rounds if r.story.public_id in stored}:
            add_to_tally(study_id=study.pk, change=recount(story))
    if rounds or new:
        _refresh_statistics()
    return {"stories": len(new), "expressions": len(rounds)}


def _refresh_statistics() -> None:
    """Until autovacuum comes by, Postgres would plan hand-outs for empty tables."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {Story._meta.db_table}, {Round._meta.db_table}")


def _read(path: Path) -> list[StoryRecord]:
    records: dict[str, StoryRecord] = {}
    for number, record in read_jsonl(path, StoryRecord):
        first = records.setdefault(record.id, record)
        if first is not record:
            _require_same(record, first.story, first.names, f"{path} above line {number}")
            first.expressions += [e for e in record.expressions if e not in first.expressions]
    if not records:
        raise Refused(f"{path} holds no stories.")
    return list(records.values())


def _hold_out_by_file_name(records: list[StoryRecord], path: Path) -> None:
    """As `train` reads it. Not for a study's first file, which would leave nothing to train on."""
    if (split := split_of_file(path)) != "train":
        for record in records:
            record.split = record.split or split


def _agreed_origin(records: list[StoryRecord], declared: str | None) -> str | None:
    origins = {origin for origin in (declared, *(r.origin for r in records)) if origin}
    if len(origins) > 1:
        raise Refused(
            f"The file's lines and --origin name {' and '.join(sorted(origins))} data, "
            "which never mix in one study."
        )
    return origins.pop() if origins else None


def _require_same(record: StoryRecord, text: str, names: list[str], where: str) -> None:
    if record.story != text or set(record.names) != set(names):
        raise Refused(f"The id {record.id!r} stands for another story or other names in {where}.")


def _new_story(study: Study, record: StoryRecord) -> Story:
    return Story(
        study=study,
        public_id=record.id,
        text=record.story,
        names=record.names,
        group=record.group or record.id,
        split=record.split or "",
        **story_counts(record.names, [Result(e.target, imported=True) for e in record.expressions]),
    )


def _fill_in_splits(stories: list[Story]) -> None:
    sizes = Counter(story.split for story in stories)
    splits = {story.group: story.split for story in stories if story.split}
    groups = defaultdict(list)
    for story in stories:
        if not story.split:
            groups[story.group].append(story)
    # In hash order, so that neither the file's order nor a pattern in its ids decides a split.
    for group in sorted(groups, key=lambda group: sha256(group.encode()).digest()):
        split = splits.get(group) or split_for_new_group(sizes, len(groups[group]))
        sizes[split] += len(groups[group])
        for story in groups[group]:
            story.split = split


def _stored_expressions(study: Study) -> defaultdict[int, Expressions]:
    known: defaultdict[int, Expressions] = defaultdict(Counter)
    rounds = study.rounds.filter(RELEASED)
    for story_id, text, target in rounds.values_list("story", "clue", "target").iterator():
        known[story_id][text, target] += 1
    return known
