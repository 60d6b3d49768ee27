"""How long a bot takes over a step."""

import random

# What a person is assumed to take. A pair's story is one reading, two clues and two guesses each.
HUMAN_SECONDS = {"read": 40, "describe": 20, "guess": 8}
HUMAN_STEP = (
    HUMAN_SECONDS["read"] + 2 * HUMAN_SECONDS["describe"] + 2 * HUMAN_SECONDS["guess"]
) / 5
BETWEEN_PEOPLE, BETWEEN_STEPS = 0.35, 0.4  # the sigmas of two log-normal factors


class Pace:
    def __init__(self, think: float, rng: random.Random) -> None:
        self.rng = rng
        self.scale = think / HUMAN_STEP * self._factor(BETWEEN_PEOPLE)

    def seconds(self, step: str) -> float:
        """Writing, which no partner waits for, is shortened to one mean step."""
        usual = HUMAN_STEP if step == "write" else HUMAN_SECONDS[step]
        return self.scale * usual * self._factor(BETWEEN_STEPS)

    def _factor(self, sigma: float) -> float:
        """Its mean is 1."""
        return self.rng.lognormvariate(-(sigma**2) / 2, sigma)
