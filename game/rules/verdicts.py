"""What follows from the estimates: who is flagged, which clues wait, and what strangers recheck.

A case is a live pair that may have a code, or a describer whose clues may be unclear. It gets one
set rechecked at a time, until it is decided or has no clue left to recheck.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from game.rules.reliability import Estimates, Guesses

SURE = 0.95  # flagged at once
LIKELY_CODE = 0.5
# Flagged when no more evidence is to be had, in the order of FLAGS. A code flags two people.
TOO_RISKY = np.array([[0.08], [0.15], [LIKELY_CODE]])
DOUBTFUL_DESCRIBER = 0.07
DOUBTFUL_GUESSER = 0.05
CODED_CLUES_AT_STAKE = 0.05  # a pair's hits times its probability of a code: worth a reading
FLAGS = ("random", "unclear", "code")


class Players(NamedTuple):
    trusted: Array
    removed: Array  # excluded or withdrawn
    in_game: Array
    paired: Array
    flagged: Array  # by an earlier verdict


class Rounds(NamedTuple):
    describer: Array
    deal: Array
    rank: Array  # random
    askable: Array  # a stranger could be given it
    first_table: Array  # it is still where it was dealt
    on_its_way: Array  # stored for a stranger, or before one
    asked: Array  # by an earlier verdict


class Verdicts(NamedTuple):
    risk: Array  # for each player, as are the next two
    flag: Array  # one of FLAGS, or ""
    wants_checks: Array
    unchecked: Array  # for each round, as are the next two: its pair has met no stranger yet
    suspect: Array
    ask: Array


def judge(found: Estimates, guesses: Guesses, players: Players, rounds: Rounds) -> Verdicts:
    risks = np.array([found.guessing.bad, found.describing.bad, found.code_by_player()])
    risk = risks.max(0)
    out = ((risk >= SURE) & ~players.trusted) | players.removed
    counts = ~out[guesses.guesser]
    heard = np.bincount(guesses.round[counts], minlength=len(rounds.deal))
    undecided = rounds.askable & ~(out | players.trusted)[rounds.describer]

    # The last entry of each array by pair stands for no pair.
    pair, size = np.full(len(heard), -1), len(found.pairs) + 1
    pair[guesses.round] = found.pair_of_guess
    of_guess = found.pair_of_guess % size
    hits = np.bincount(of_guess[guesses.live & guesses.correct], minlength=size)
    met_stranger = np.bincount(of_guess[~guesses.live & counts], minlength=size) > 0
    at_stake = np.append(found.code, 0) * hits > CODED_CLUES_AT_STAKE
    # Their set is drawn when they have parted, so that it may be any of their stories.
    together = np.append(players.paired[found.pairs].all(1), False)
    doubtful = at_stake | together | (~met_stranger & (hits > 0))
    coded, ask = _open_cases(undecided & doubtful[pair], pair, heard, rounds)
    ask &= ~together[pair]

    doubtful = undecided & (found.describing.bad > DOUBTFUL_DESCRIBER)[rounds.describer]
    unclear, ask_too = _open_cases(doubtful, rounds.describer, heard, rounds)
    # Whoever reads a story gets the whole set.
    ask = np.isin(rounds.deal, rounds.deal[ask | ask_too]) & undecided & (heard == 1)

    more_to_come = players.in_game.copy()
    more_to_come[rounds.describer[coded | unclear]] = True
    more_to_come[guesses.guesser[unclear[guesses.round] & ~guesses.correct]] = True
    # A flag reopens others' cases by voiding guesses, and must not be lifted for that.
    grounds = risks >= np.where(more_to_come & ~players.flagged, SURE, TOO_RISKY)
    suspect = unclear | (coded & (met_stranger & at_stake)[pair])
    return Verdicts(
        risk=risk,
        flag=np.where(grounds.any(0), np.array(FLAGS)[(risks * grounds).argmax(0)], ""),
        wants_checks=found.guessing.bad > DOUBTFUL_GUESSER,
        unchecked=coded & ~suspect,
        suspect=suspect,
        ask=ask,
    )


def _open_cases(doubtful: Array, case: Array, heard: Array, rounds: Rounds) -> tuple[Array, Array]:
    """The rounds of the cases that can get more evidence, and those to ask a stranger about."""
    coming = doubtful & ~rounds.first_table & (rounds.on_its_way | (heard == 0))
    fresh = doubtful & (heard < 2)
    spare = np.flatnonzero(fresh & ~rounds.first_table & ~np.isin(case, case[coming]))
    spare = spare[np.argsort(rounds.rank[spare])]
    ask = fresh & rounds.asked
    ask[spare[np.unique(case[spare], return_index=True)[1]]] = True
    return doubtful & np.isin(case, case[coming | fresh]), ask
