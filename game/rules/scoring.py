from collections.abc import Sequence

from game.rules.targets import ROUNDS_PER_SET

POINTS_PER_ROUND = 10
CLEAN_SWEEP_BONUS = 20


def story_points(results: Sequence[bool]) -> int:
    """Describer and guesser both score for a right guess."""
    right = sum(results)
    return right * POINTS_PER_ROUND + (CLEAN_SWEEP_BONUS if right == ROUNDS_PER_SET else 0)
