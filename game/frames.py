"""What a socket may send, and how much of it."""

import time
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from game import moves

MAX_FRAME_BYTES = 16_384
BURST_FRAMES = 200
FRAMES_PER_SECOND = 50


class Hint(BaseModel):
    type: Literal["hint"]
    text: moves.Typed


Message = (
    Hint
    | moves.GiveClue
    | moves.GuessHidden
    | moves.Leave
    | moves.MakeGuess
    | moves.Next
    | moves.ReportStory
    | moves.Skip
    | moves.Stay
    | moves.Sync
)
MESSAGES: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


class Pace:
    def __init__(self) -> None:
        self._used_until = 0.0

    def delay(self) -> float:
        """Count a frame, and say for how many seconds it is too early."""
        now = time.monotonic()
        self._used_until = max(self._used_until, now) + 1 / FRAMES_PER_SECOND
        return max(0.0, self._used_until - now - BURST_FRAMES / FRAMES_PER_SECOND)
