"""Small stories for the model tests, owing nothing to the rehearsal's grammar."""

import json
import random

from modelserver.records import StoryRecord

PEOPLE = ["Ann", "Bob", "Cleo", "Dev", "Eli", "Fay"]
TRADES = {
    "bakes": "the baker",
    "sings": "the singer",
    "farms": "the farmer",
    "paints": "the painter",
    "swims": "the swimmer",
    "writes": "the author",
}


def trade_stories(count, *, seed=0, people=4, **fields):
    rng = random.Random(seed)
    lines = []
    for number in range(count):
        names = rng.sample(PEOPLE, people)
        cast = list(zip(names, rng.sample(list(TRADES), people), strict=True))
        story = " ".join(f"{name} {verb} daily." for name, verb in cast)
        lines.append(
            {
                "id": f"{seed}-{number}",
                "story": f"{story} Chapter {seed}x{number}.",
                "names": sorted(names),
                "expressions": [{"text": TRADES[verb], "target": name} for name, verb in cast],
                **fields,
            }
        )
    return lines


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def record(story, names, expressions=()):
    pairs = [{"text": text, "target": target} for text, target in expressions]
    return StoryRecord(id="story", story=story, names=names, expressions=pairs)
