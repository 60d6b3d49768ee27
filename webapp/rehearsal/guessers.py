"""How bots guess: by reading, or blind, which finds out whether anything but the clue tells."""

import json
import math
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator

from game.rules.reliability import CHANCE
from game.snapshot import View
from webapp.rehearsal import prose
from webapp.rehearsal.prose.vocabulary import GENERIC_CLUES
from webapp.rehearsal.record import Conduct

PRIOR = 10  # imagined hits for each cue, so that a rare one does not outvote the rest

Cue = tuple[object, ...]


class Guesser(Conduct, ABC):
    """How a bot plays. Unless a subclass says otherwise, honestly."""

    @abstractmethod
    def guess(self, view: View, round: View, rng: random.Random) -> str: ...

    def guess_without_story(self, view: View, rng: random.Random) -> str:
        """A bot's clue tells nothing by itself, so half of the time it says so."""
        return rng.choice(["", rng.choice(view["names"])])

    def describe(self, view: View, round: View, rng: random.Random) -> str:
        return prose.describe(view["story"], view["names"], round["target"], rng)

    def see(self, view: View) -> None:
        return

    def learn(self, view: View, round: View, target: str) -> None:
        return

    async def time_entry(self, lobby_is_empty: Callable[[], bool]) -> None:
        return


class Reader(Guesser):
    """Understands the bots' own stories, and is now and then vague or slips, as people do.

    `accuracy` is the hit rate of two such bots together; describer and guesser share the blame.
    """

    def __init__(self, accuracy: float) -> None:
        self.skill = math.sqrt((accuracy - CHANCE) / (1 - CHANCE))

    def guess(self, view: View, round: View, rng: random.Random) -> str:
        if rng.random() > self.skill:
            return rng.choice(view["names"])
        return prose.guess(view["story"], view["names"], round["clue"], rng)

    def describe(self, view: View, round: View, rng: random.Random) -> str:
        if rng.random() > self.skill:
            return rng.choice(GENERIC_CLUES)
        return super().describe(view, round, rng)


class Blind(Guesser):
    """Uses all that the browser is sent but the clue's meaning, and learns what pays.

    All blind bots share one naive Bayes model of which cues have marked the target so far.
    """

    def __init__(self) -> None:
        self.offered: Counter[Cue] = Counter()
        self.was_target: Counter[Cue] = Counter()
        self.lessons: dict[int, list[Cue]] = {}

    def guess(self, view: View, round: View, rng: random.Random) -> str:
        names = view["names"]
        # On a recheck, what another bot learned from this very round would be a leak of their own.
        self.was_target.subtract(self.lessons.pop(round["id"], []))

        def odds(name: str) -> float:
            cues = _cues(view, round, name)
            return math.prod(
                (self.was_target[cue] + PRIOR) / (self.offered[cue] + PRIOR * len(names))
                for cue in cues
            )

        return max(rng.sample(names, len(names)), key=odds)

    def learn(self, view: View, round: View, target: str) -> None:
        for name in view["names"]:
            self.offered.update(_cues(view, round, name))
        self.lessons[round["id"]] = list(_cues(view, round, target))
        self.was_target.update(self.lessons[round["id"]])


def _cues(view: View, round: View, name: str) -> Iterator[Cue]:
    names, rounds, story = view["names"], view["rounds"], view["story"]
    seen = [other["target"] for other in rounds if other is not round and other["target"]]
    own = [other["target"] for other in rounds if other["role"] == "describe"]
    place, size = rounds.index(round), len(names)
    yield "elimination", seen.count(name), len(seen), len(set(seen))
    yield "own target", name in own
    yield "just seen", seen[-1:] == [name]
    yield "same clue", any(r["clue"] == round["clue"] and r["target"] == name for r in rounds)
    unread = {**view, "story": "", "names": [], "rounds": [{**round, "clue": ""}]}
    yield "in the frame", json.dumps(name) in json.dumps(unread)
    for order, ranked in {
        "buttons": names,
        "alphabet": sorted(names),
        "mention": sorted(names, key=story.find),
        "frequency": sorted(names, key=story.count),
    }.items():
        rank = ranked.index(name)
        yield order, rank, "place", place
        yield order, rank, "round id", round["id"] % size
        yield order, rank, "table id", view["table"] % size
