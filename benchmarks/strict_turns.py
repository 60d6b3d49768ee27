"""A simulated waiting room with strict turns, to set beside Epithet's game. Times are people's.

Arrivals, paces, accuracy and drop-outs are the bots'. Pairs are fixed, both read at once, and then
one describes or guesses while the other waits. Nothing is rechecked: each right guess is verified.
"""

import argparse
import json
import math
import random
from dataclasses import dataclass

from game.rules.targets import ROUNDS_PER_SET
from webapp.rehearsal.pace import HUMAN_STEP, Pace

STORIES = 5
CHANCE = 0.25
ACCURACY = (0.85, 0.99)
ROOM_SECONDS = 300  # then a person without a partner is paid for the wait and leaves
NOTICED_AFTER = (5, 60)  # a closed socket, and silence with the page open


@dataclass
class Person:
    pace: Pace
    skill: float
    moves_left: float
    arrived: float
    now: float
    worked: float = 0

    def do(self, step: str, not_before: float = 0) -> None:
        seconds = self.pace.seconds(step)
        self.now, self.worked = max(self.now, not_before) + seconds, self.worked + seconds


def arrive(at: float, drop: float, rng: random.Random) -> Person:
    skill = math.sqrt((rng.uniform(*ACCURACY) - CHANCE) / (1 - CHANCE))
    moves = 1 + rng.randrange(STORIES * ROUNDS_PER_SET) if rng.random() < drop else math.inf
    person = Person(Pace(HUMAN_STEP, rng), skill, moves, at, at)
    for step in ("read", "guess", "describe"):  # the practice
        person.do(step)
    return person


def play(first: Person, second: Person, rng: random.Random) -> int:
    """Returns the right guesses. A drop-out ends the game."""
    right = 0
    for turn in range(STORIES * ROUNDS_PER_SET):
        describer, guesser = (first, second) if turn % 2 else (second, first)
        if turn % ROUNDS_PER_SET == 0:
            dealt = max(first.now, second.now)
            first.do("read", dealt)
            second.do("read", dealt)
        turn_from = 0.0 if turn % ROUNDS_PER_SET == 0 else max(first.now, second.now)
        for step, mover, other in (("describe", describer, guesser), ("guess", guesser, describer)):
            if not mover.moves_left:
                other.now = max(other.now, mover.now + rng.choice(NOTICED_AFTER))
                return right
            mover.do(step, turn_from)
            mover.moves_left -= 1
            turn_from = mover.now
        right += rng.random() < CHANCE + (1 - CHANCE) * first.skill * second.skill
    first.now = second.now = turn_from
    return right


def simulate(*, gap: float, drop: float, people: int, seed: int) -> dict[str, float]:
    """`gap` is the mean seconds between arrivals."""
    rng, at, crowd = random.Random(seed), 0.0, []
    for _ in range(people):
        crowd.append(arrive(at, drop, rng))
        at += gap and rng.expovariate(1 / gap)
    verified, waiting = 0, None
    for person in sorted(crowd, key=lambda person: person.now):
        if waiting and person.now - waiting.now <= ROOM_SECONDS:
            verified, waiting = verified + play(waiting, person, rng), None
            continue
        if waiting:
            waiting.now += ROOM_SECONDS
        waiting = person
    if waiting:
        waiting.now += ROOM_SECONDS
    paid = sum(person.now - person.arrived for person in crowd)
    return {
        "idle_share": round(1 - sum(person.worked for person in crowd) / paid, 3),
        "verified_per_hour": round(3600 * verified / paid, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arrivals", type=float, nargs="+", help="as for `rehearse --think 1`")
    parser.add_argument("--drop", type=float, default=0.2)
    parser.add_argument("--people", type=int, default=20_000)
    options = parser.parse_args()
    for arrivals in options.arrivals:
        gap = arrivals * HUMAN_STEP
        result = simulate(gap=gap, drop=options.drop, people=options.people, seed=1)
        print(json.dumps({"seconds_between_arrivals": round(gap, 1), **result}))


if __name__ == "__main__":
    main()
