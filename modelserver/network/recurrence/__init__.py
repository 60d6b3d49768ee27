"""The word-by-word loop of the entity library, equations 1 to 6."""

from torch import Tensor

from modelserver.network.recurrence import reference
from modelserver.network.recurrence.reference import Weights, extract, trace_writes

__all__ = ["Weights", "extract", "read_descriptions", "read_stories", "trace_writes"]


def read_stories(
    language: Tensor, mask: Tensor, insertable: Tensor, weights: Weights, initial: Tensor
) -> Tensor:
    """The library (B, S, D) after the last word of each story.

    `language` (B, T, D) is what the words give the integration layer. Words where `mask` (B, T)
    is false are skipped. `insertable` (B, T), boolean or from 0 to 1, multiplies the INSERT gate.
    Every story starts from the library `initial` (S, D). All but the mask get gradients.
    """
    return reference.read_stories(language, mask, insertable.to(language.dtype), weights, initial)


def read_descriptions(language: Tensor, mask: Tensor, E: Tensor, background: Tensor) -> Tensor:
    """The integration layer (Q, D) after the last word of each description (Q, L, D).

    Each reads its own library in E (Q, S, D), and leaves it as it is.
    """
    return reference.read_descriptions(language, mask, E, background)
