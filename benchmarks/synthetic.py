"""Synthetic stories in the import format."""

import json
import random
from pathlib import Path

from stories.names import draw_names
from webapp.rehearsal import prose


def write_stories(path: Path, count: int, *, described: bool) -> Path:
    rng = random.Random(count)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            names = draw_names(rng)
            story = prose.write_story(names, rng)
            expressions = [
                {"text": prose.describe(story, names, name, rng), "target": name}
                for name in (names if described else [])
            ]
            line = {"id": number, "story": story, "names": names, "expressions": expressions}
            print(json.dumps({**line, "origin": "bot"}), file=file)
    return path
