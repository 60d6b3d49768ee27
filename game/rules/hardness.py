"""An expression is hard when people understand it and a model does not."""

from collections.abc import Sequence
from typing import NamedTuple

PEOPLE_RIGHT = 2


class Attempt(NamedTuple):
    """A model's guess at an expression."""

    judge: str
    right: bool
    saw_story: bool

    @property
    def is_telling(self) -> bool:
        """A hit on a story that the model was trained on may be mere memory. A miss is a miss."""
        return not (self.right and self.saw_story)


def deciding(attempts: Sequence[Attempt]) -> Attempt | None:
    """Of attempts in the order of their models' publication, the last that tells anything."""
    return max(reversed(attempts), key=lambda attempt: attempt.is_telling, default=None)


def is_hard(attempt: Attempt | None, *, right: int, wrong: int, verified: bool) -> bool | None:
    """None where it cannot be told yet. `right` and `wrong` count people's guesses."""
    if attempt is None or not attempt.is_telling:
        return None
    if attempt.right or wrong > right:
        return False
    return True if verified and right >= PEOPLE_RIGHT else None
