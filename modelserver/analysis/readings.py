"""What the analyses need to know of a model that has read a story."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from modelserver.tasks.passages import Passage


class Reading(Protocol):
    @property
    def writes(self) -> np.ndarray: ...  # (words, slots)

    @property
    def entities(self) -> np.ndarray: ...  # (slots, dimensions)

    @property
    def slots_are_names(self) -> bool: ...


Reader = Callable[[Passage], Reading | None]
