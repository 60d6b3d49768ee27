"""Which characters get described, and which story is served next."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

ROUNDS_PER_SET = 4
RETIRE_AFTER_ROUNDS = 12
RETIRE_AFTER_LAPSES = 16  # or a story that everyone skips would be served for ever
UNREAD, THIN, UNEVEN, COVERED = range(4)


class Result(NamedTuple):
    """A round's target, and how many of its guessers were right and wrong so far."""

    target: str
    right: int = 0
    wrong: int = 0
    lapse: str = ""  # why it got no clue, if it never will
    imported: bool = False
    held: bool = False
    doubt: str = ""


def played(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if not result.lapse]


def expressions_by_name(results: Iterable[Result]) -> Counter[str]:
    """Rounds still undecided count, so that two tables do not fill the same gap."""
    return Counter(r.target for r in played(results) if r.right >= r.wrong and not r.held)


def draw_targets(names: Sequence[str], results: Sequence[Result], rng: random.Random) -> list[str]:
    """The story's next set of targets, of which none tells anything about another.

    Independent uniform draws decide which rounds share a target. Only then do the least
    described characters take those places, in random order.
    """
    size = min(ROUNDS_PER_SET, RETIRE_AFTER_ROUNDS - len(played(results)))
    pattern = [rng.randrange(len(names)) for _ in range(size)]
    places = sorted(set(pattern))
    described = expressions_by_name(results)
    neediest = sorted(names, key=lambda name: (described[name], rng.random()))[: len(places)]
    rng.shuffle(neediest)
    return [neediest[places.index(place)] for place in pattern]


def story_priority(names: Sequence[str], results: Sequence[Result]) -> int | None:
    """Lower is served sooner; None means that the story takes no more rounds."""
    rounds = len(played(results))
    lapses = len(results) - rounds
    if rounds >= RETIRE_AFTER_ROUNDS or lapses >= RETIRE_AFTER_LAPSES or len(names) < 2:
        return None
    if not results:
        return UNREAD
    described = expressions_by_name(results)
    if described.total() < 2:
        return THIN
    return UNEVEN if len(described) < len(names) else COVERED


def story_counts(names: Sequence[str], results: Sequence[Result]) -> dict[str, int | None]:
    """What a story's row keeps about its rounds."""
    hopeful = [r for r in played(results) if r.right >= r.wrong and not r.held]
    verified = [r.right > r.wrong and not r.doubt for r in hopeful]
    return {
        "priority": story_priority(names, results),
        "rounds_dealt": len(results),
        "verified": sum(verified),
        "undecided": sum(not (yes or r.imported) for r, yes in zip(hopeful, verified, strict=True)),
    }
