"""Pictures of the slots: what each word wrote to them, and a map of what they end up holding."""

import random
from typing import Any

import numpy as np

from modelserver.analysis.exam import Exam
from modelserver.analysis.readings import Reader

MAX_WORDS_SHOWN = 300
MAX_SLOTS_SHOWN = 16
MAX_EXPRESSIONS_SHOWN = 6
MAX_POINTS, MIN_POINTS = 400, 8
MAX_TIP_CHARACTERS = 120


def heat_maps(read: Reader, exam: Exam, hits: np.ndarray) -> list[dict[str, Any]]:
    """The first story with no error and the first with one: nobody picks a flattering case."""
    readable = {number for number, passage in enumerate(exam.passages) if passage.candidates}
    faulty = readable & set(exam.stories[~hits].tolist())
    flawless = readable - faulty
    maps = []
    for number in [min(kind) for kind in (flawless, faulty) if kind]:
        record, passage = exam.records[number], exam.passages[number]
        if not (reading := read(passage)):
            continue
        writes = reading.writes[:MAX_WORDS_SHOWN].astype(float)
        slots = sorted(np.argsort(-writes.sum(axis=0), kind="stable")[:MAX_SLOTS_SHOWN].tolist())
        marks = list(zip(record.expressions, hits[exam.stories == number].tolist(), strict=True))
        maps.append(
            {
                "id": record.id,
                "all_right": number in flawless,
                "slots": [
                    passage.candidates[slot] if reading.slots_are_names else f"slot {slot + 1}"
                    for slot in slots
                ],
                "words": passage.story.written[:MAX_WORDS_SHOWN],
                "words_left_out": max(0, len(passage.story.words) - MAX_WORDS_SHOWN),
                "writes": writes[:, slots].round(3).tolist(),
                "expressions": [
                    {"text": one.text, "target": one.target, "right": right}
                    for one, right in marks[:MAX_EXPRESSIONS_SHOWN]
                ],
            }
        )
    return maps


def entity_map(read: Reader, exam: Exam) -> dict[str, Any] | None:
    """A t-SNE of the slots of random stories, or None if there are too few different vectors."""
    points: list[dict[str, Any]] = []
    vectors: list[np.ndarray] = []
    for number in random.Random(0).sample(range(len(exam.records)), len(exam.records)):
        record, passage = exam.records[number], exam.passages[number]
        if len(points) >= MAX_POINTS or not (reading := read(passage)):
            continue
        for slot, vector in enumerate(reading.entities):
            name = passage.candidates[slot] if reading.slots_are_names else f"slot {slot + 1}"
            said = [one.text for one in record.expressions if one.target == name]
            about = said[0][:MAX_TIP_CHARACTERS] if said else ""
            points.append({"story": record.id, "slot": slot, "name": name, "about": about})
            vectors.append(vector)
    matrix = np.array(vectors, dtype=float)
    if len(np.unique(matrix, axis=0)) < MIN_POINTS or not np.isfinite(matrix).all():
        return None
    from sklearn.manifold import TSNE  # takes a second to import
    from sklearn.metrics.pairwise import cosine_distances

    distances = cosine_distances(matrix)
    tsne = TSNE(perplexity=min(30, len(points) / 4), metric="precomputed", init="random")
    places = tsne.set_params(random_state=0, max_iter=500).fit_transform(distances).astype(float)
    places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(min=1e-9)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argmin(axis=1)
    return {
        "points": [
            {**point, "x": x, "y": y}
            for point, (x, y) in zip(points, places.round(3).tolist(), strict=True)
        ],
        "neighbours": {
            key: _alike([one[key] for one in points], nearest) for key in ("story", "slot")
        },
    }


def _alike(labels: list[Any], nearest: np.ndarray) -> dict[str, float]:
    """How often a vector's nearest neighbour has its label, and how often any other vector has."""
    same = np.array(labels)[:, None] == np.array(labels)[None, :]
    count = len(labels)
    return {
        "value": float(same[np.arange(count), nearest].mean()),
        "chance": float((same.sum() - count) / (count * (count - 1))),
    }
