"""What goes into a release. Only the fields named here ever leave the database."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from django.db.models import Count, OuterRef, Q, Subquery

from crowd.models import Participant, Study
from game.holds import REMOVED
from game.models import RELEASED, UNDERSTOOD, VERIFIED, Assessment, Guess, Round
from game.quality import assess
from game.selectors import guess_accuracy, solved_without_story
from modelserver.checksums import sha256_of
from releases.collection import describe_collection
from releases.hardness import HardCounts, attempts_at, marks
from stories.models import SimilarityKey, Story
from stories.selectors import story_row
from stories.similarity import SUSPICIOUS_KEYS, Shingles, nearly_same, shingles_of

STORIES_PER_QUERY = 2000
# Many stories share a key only through stock phrases; a real repeat shares rarer keys too.
RIVALS_PER_KEY = 4
_guesses = Guess.objects.filter(round=OuterRef("pk"), mode__in=[Guess.Mode.LIVE, Guess.Mode.REPLAY])
FIRST_MODE = Subquery(_guesses.filter(void=False).order_by("pk").values("mode")[:1])


def write_data(study: Study, folder: Path, contributors: set[int | None]) -> dict[str, Any]:
    """Write `data/<split>.jsonl` for each split that has stories, and describe the result.

    Those whose stories or clues it writes are added to `contributors`.
    """
    assess(study)
    (folder / "data").mkdir()
    repeats = _repeats_across_splits(study)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    hard = HardCounts()
    with ExitStack() as stack:
        files = {}
        for line in _lines(study, contributors, leave_out=repeats):
            split = line["split"]
            if split not in files:
                files[split] = stack.enter_context((folder / f"data/{split}.jsonl").open("wb"))
            files[split].write(_json_line(line))
            counts[split]["stories"] += 1
            counts[split]["expressions"] += len(line["expressions"])
            for expression in line["expressions"]:
                hard.add(expression)
                counts[split]["hard"] += bool(expression["hard"])
    splits = {
        split: {
            "path": f"data/{split}.jsonl",
            "sha256": sha256_of(folder / f"data/{split}.jsonl"),
            **{key: counts[split][key] for key in ("stories", "expressions", "hard")},
        }
        for split in Story.Split.values
        if split in counts
    }
    limits = study.rounds.filter(VERIFIED, imported=False)
    return {
        "origin": study.origin,
        "splits": splits,
        "left_out": {
            "repeats": len(repeats),
            "reported": study.stories.exclude(status=Story.Status.ACTIVE).count(),
        },
        "clues_left_out": _clues_left_out(study),
        "without_spot_check": Assessment.objects.get(study=study).waived,
        "screened": study.screen_players,
        "written_stories": study.stories.exclude(writer=None).count(),
        "imported_stories": study.stories.filter(writer=None).count(),
        "max_story_words": sorted(limits.values_list("max_story_words", flat=True).distinct()),
        "accuracy": guess_accuracy(study),
        "hard": hard.summary(),
        "collection": describe_collection(study, contributors),
    }


def _clues_left_out(study: Study) -> dict[str, int]:
    """Clues that their guessers understood, by the reason that they are not released."""
    standing = "describer__participant__standing"
    removed = {s.value: Q(held=True, **{standing: s}) for s in REMOVED}
    reasons = {
        "flagged": Q(held=True, **{standing: Participant.Standing.ORDINARY}),
        **removed,
        **{doubt.value: Q(held=False, doubt=doubt) for doubt in Round.Doubt},
    }
    clues = study.rounds.filter(UNDERSTOOD, story__status=Story.Status.ACTIVE)
    return clues.aggregate(**{name: Count("pk", filter=rows) for name, rows in reasons.items()})


def _json_line(line: dict[str, Any]) -> bytes:
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


def _lines(
    study: Study, contributors: set[int | None], *, leave_out: set[int]
) -> Iterator[dict[str, Any]]:
    active = study.stories.filter(status=Story.Status.ACTIVE).order_by("pk")
    stories = active.values_list("pk", "public_id", "text", "names", "group", "split", "writer")
    solved, last = solved_without_story(study), 0
    while batch := list(stories.filter(pk__gt=last)[:STORIES_PER_QUERY]):
        first, last = batch[0][0], batch[-1][0]
        rounds = study.rounds.filter(RELEASED, story__gte=first, story__lte=last).order_by("pk")
        expressions = defaultdict(list)
        # A removed person's clue stays out even if a move had it locked when it was to be held.
        rounds = rounds.exclude(describer__participant__standing__in=REMOVED)
        fields = "pk", "story", "clue", "target", "describer", "right", "wrong", "is_verified"
        rows = rounds.annotate(is_verified=VERIFIED, mode=FIRST_MODE).values_list(*fields, "mode")
        describers, attempts = defaultdict(set), attempts_at(rounds)
        for pk, story_id, clue, target, describer, right, wrong, verified, mode in rows:
            describers[story_id].add(describer)
            expression = {"text": clue, "target": target, "mode": mode}
            expression["solved_without_story"] = solved.get(pk)
            expression |= marks(attempts.get(pk), right=right, wrong=wrong, verified=verified)
            expressions[story_id].append(expression)
        for story_id, public_id, text, names, group, split, writer in batch:
            if story_id not in leave_out:
                contributors.update([writer], describers[story_id])
                yield {
                    "id": public_id,
                    "story": text,
                    "names": names,
                    "expressions": expressions[story_id],
                    "group": group,
                    "split": split,
                    "origin": study.origin,
                }


def _repeats_across_splits(study: Study) -> set[int]:
    """Of two such stories the later one goes, so that earlier releases stay subsets."""
    keys = SimilarityKey.objects.filter(story__study=study, story__status=Story.Status.ACTIVE)
    spread = keys.values("key").annotate(splits=Count("story__split", distinct=True))
    contested = keys.filter(key__in=spread.filter(splits__gt=1).values("key")).order_by("story")

    @lru_cache(maxsize=10_000)
    def shingles(story_id: int) -> Shingles:
        [story] = story_row(story_id, lock=False)
        return shingles_of(story.text, story.names)

    earlier: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    repeats = set()
    rows = contested.values_list("story", "story__split", "key").iterator()
    for (story_id, split), own_rows in groupby(rows, key=lambda row: row[:2]):
        holders = [earlier[key] for *_, key in own_rows]
        rivals = Counter(other for other, its_split in chain(*holders) if its_split != split)
        suspects = (other for other, shared in rivals.items() if shared >= SUSPICIOUS_KEYS)
        if any(nearly_same(shingles(story_id), shingles(other)) for other in suspects):
            repeats.add(story_id)
            continue
        for of_one_key in holders:
            if len(of_one_key) < RIVALS_PER_KEY:
                of_one_key.append((story_id, split))
    return repeats
