"""Who is to blame for a miss: belief propagation over all of a study's guesses.

A clue is clear with its describer's skill. A guesser understands a clear clue with their own
skill, and otherwise picks at random. A live pair may share a private code instead, which makes
them right with each other and leaves strangers at chance. A bad player has skill 0.

Likelihoods are ratios to blind guessing. The rounds that one describer and their first guesser
share (a dyad) are a single factor, or the blame for their misses would be counted many times.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

CHANCE = 0.25
SKILLS = np.array([0, 0.35, 0.5, 0.62, 0.74, 0.85, 0.93, 0.98])
EDGES = np.array([0, *(SKILLS[1:] + SKILLS[:-1]) / 2, 1])
# Honest skills start out spread like this, with the weight of so many players; the study's own
# spread then takes over, so that a hard study does not make everybody look bad.
HONEST, HONEST_WEIGHT = np.array([0.005, 0.02, 0.06, 0.15, 0.25, 0.3, 0.215]), 30
BAD_SHARE = CODE_SHARE = 0.04
CODE_HIT_RATES = np.array([0.7, 0.8, 0.9, 0.97])
INTERVAL = 0.9
PASSES, DAMPING = 14, 0.3

ON_CLEAR_CLUE = np.array([1 - SKILLS, 1 + SKILLS * (1 / CHANCE - 1)])  # (miss or hit, skill)


class Guesses(NamedTuple):
    """One entry for each guess, oldest first. Rounds and players are numbered from 0."""

    round: Array
    describer: Array
    guesser: Array
    correct: Array
    live: Array


class Skill(NamedTuple):
    """For each player: the hit rate with a perfect partner, and the probability of being bad."""

    estimate: Array
    low: Array
    high: Array
    bad: Array


class Estimates(NamedTuple):
    guessing: Skill
    describing: Skill
    pairs: Array  # (pair, 2): the players who met live
    code: Array  # for each pair, the probability of a private code
    pair_of_guess: Array  # the pair that played the guess's round live, or -1

    def code_by_player(self) -> Array:
        worst = np.zeros(len(self.guessing.bad))
        np.maximum.at(worst, self.pairs.ravel(), self.code.repeat(2))
        return worst


class _Graph:
    """Which dyad, pair and round each guess belongs to."""

    def __init__(self, guesses: Guesses, players: int) -> None:
        _, first, round_of = np.unique(guesses.round, return_index=True, return_inverse=True)
        keys = (guesses.describer * players + guesses.guesser) * 2 + guesses.live
        dyads, dyad_of = np.unique(keys[first], return_inverse=True)
        self.describer, self.guesser = np.divmod(dyads // 2, players)
        self.live = dyads % 2 == 1
        members = np.sort([self.describer[self.live], self.guesser[self.live]], axis=0)
        pairs, self.pair = np.unique(members[0] * players + members[1], return_inverse=True)
        self.pairs = np.stack(np.divmod(pairs, players), axis=1)
        pair_of_dyad = np.full(len(dyads), -1)
        pair_of_dyad[self.live] = self.pair
        self.pair_of_guess = pair_of_dyad[dyad_of[round_of]]

        hit = guesses.correct.astype(int)
        later = np.setdiff1d(np.arange(len(hit)), first, assume_unique=True)
        self.later_guesser, self.later_ratio = guesses.guesser[later], ON_CLEAR_CLUE[hit[later]]
        shared, self.later_round = np.unique(round_of[later], return_inverse=True)
        self.shared_dyad, self.shared_ratio = dyad_of[shared], ON_CLEAR_CLUE[hit[first][shared]]

        # Rounds with one guess need only be counted. Tables are (…, describer's, guesser's skill).
        outcomes = np.eye(2)[hit[first]]
        counts = _sum_by(dyad_of, outcomes, len(dyads))
        single = counts - _sum_by(self.shared_dyad, outcomes[shared], len(dyads))
        one_guess = np.log1p(SKILLS[:, None] * (ON_CLEAR_CLUE[:, None] - 1))
        self.single_rounds = np.tensordot(single, one_guess, 1)
        coded = np.log([(1 - CODE_HIT_RATES) / (1 - CHANCE), CODE_HIT_RATES / CHANCE])
        self.if_code = np.logaddexp.reduce(counts @ coded, axis=1) - np.log(len(CODE_HIT_RATES))


def estimate(guesses: Guesses, players: int) -> Estimates:
    graph = _Graph(guesses, players)
    receivers = graph.describer, graph.guesser, graph.later_guesser
    messages = [np.zeros((len(receiver), len(SKILLS))) for receiver in receivers]
    describing = guessing = np.log(_prior(np.zeros((0, len(SKILLS))))) + np.zeros((players, 1))
    for _ in range(PASSES):
        beliefs = describing, guessing, guessing
        besides = [_normal(b[r] - m) for b, r, m in zip(beliefs, receivers, messages, strict=True)]
        news, code = _propagate(graph, *besides)
        messages = [DAMPING * m + (1 - DAMPING) * n for m, n in zip(messages, news, strict=True)]
        heard = [_sum_by(r, m, players) for r, m in zip(receivers, messages, strict=True)]
        describing = np.log(_prior(_normal(describing))) + heard[0]
        guessing = np.log(_prior(_normal(guessing))) + heard[1] + heard[2]
    skills = _summary(_normal(guessing)), _summary(_normal(describing))
    return Estimates(*skills, graph.pairs, code, graph.pair_of_guess)


def _propagate(
    graph: _Graph, describer: Array, guesser: Array, later: Array
) -> tuple[list[Array], Array]:
    """From what the rest of the study says of each factor's players, what the factor says."""
    later_ratio = (later * graph.later_ratio).sum(1)
    support = _sum_by(graph.later_round, np.log(later_ratio), len(graph.shared_dyad))
    support = np.exp(support.clip(-30, 30))[:, None] * graph.shared_ratio
    clear = SKILLS[:, None] * support[:, None]
    either = clear + 1 - SKILLS[:, None]
    table = graph.single_rounds + _sum_by(graph.shared_dyad, np.log(either), len(describer))
    peak = table.max((1, 2))
    table = np.exp(table - peak[:, None, None]) + 1e-200
    to_describer = np.einsum("ndg,ng->nd", table, guesser)
    to_guesser = np.einsum("ndg,nd->ng", table, describer)
    if_honest = (to_describer * describer).sum(1, keepdims=True)

    for_code = (graph.if_code - peak - np.log(if_honest[:, 0]))[graph.live]
    odds = np.exp(_sum_by(graph.pair, for_code, len(graph.pairs)).clip(-30, 30))
    code = odds * CODE_SHARE / (odds * CODE_SHARE + 1 - CODE_SHARE)
    coded = np.zeros_like(if_honest)
    coded[graph.live, 0] = code[graph.pair]

    at = graph.shared_dyad
    is_clear = np.einsum("ndg,nd,ng->n", table[at] * clear / either, describer[at], guesser[at])
    is_clear = (is_clear * ((1 - coded) / if_honest)[at, 0]).clip(0, 1)[graph.later_round]
    to_later = (is_clear / later_ratio)[:, None] * graph.later_ratio + (1 - is_clear)[:, None]
    to_dyad = [coded + (1 - coded) * to / if_honest for to in (to_describer, to_guesser)]
    return [np.log(message) for message in (*to_dyad, to_later)], code


def _prior(beliefs: Array) -> Array:
    honest = HONEST_WEIGHT * HONEST + beliefs[:, 1:].sum(0)
    return np.array([BAD_SHARE, *(1 - BAD_SHARE) * honest / honest.sum()])


def _summary(beliefs: Array) -> Skill:
    below, tail = beliefs.cumsum(1), (1 - INTERVAL) / 2
    low, high = EDGES[(below < tail).sum(1)], EDGES[(below < 1 - tail).sum(1) + 1]
    rates = (CHANCE + (1 - CHANCE) * skill for skill in (beliefs @ SKILLS, low, high))
    return Skill._make([*rates, beliefs[:, 0]])


def _normal(logs: Array) -> Array:
    weights = np.exp(logs - logs.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _sum_by(groups: Array, values: Array, count: int) -> Array:
    width = int(np.prod(values.shape[1:]))
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, values.ravel(), count * width).reshape(count, *values.shape[1:])
