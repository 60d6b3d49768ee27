"""Decides which calls and webhooks go wrong: by script first, then by seeded chance."""

import random
from collections import Counter, defaultdict, deque
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from webapp.standin.store import Store

Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0)]
# These do nothing: fail (5xx), throttle (429), drop (no answer).
# These act first: lose (connection cut), hang (silence), garble (not JSON), crash (500).
Fault = Literal["fail", "throttle", "drop", "lose", "hang", "garble", "crash"]


class Plan(BaseModel, extra="forbid"):
    seed: int = 0
    fail: Share = 0
    throttle: Share = 0
    lose: Share = 0  # of writes, pay calls included; half are cut and half hang
    lose_pay: Share = 0
    drop_pay: Share = 0
    repeat_hooks: Share = 0
    reorder_hooks: Share = 0
    drop_hooks: Share = 0
    bonus_delay: Seconds = 1
    hang_seconds: Seconds = 2  # then the connection is cut
    payment_seconds: Seconds = 0.005  # another payment in this time gets a 429
    retry_after: int | None = Field(default=None, ge=0)  # the header on a 429


class Faults:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.script: defaultdict[str, deque[Fault]] = defaultdict(deque)
        self.counts: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        self.set(store.setting("faults", {}))

    def set(self, fields: dict) -> dict:
        """Replace the plan: whatever is left out goes back to its default."""
        self.plan = Plan.model_validate(fields)
        self._dice: dict[str, random.Random] = {}
        return self._store.set("faults", self.plan.model_dump())

    def strikes(self, kind: str, call: str = "") -> bool:
        struck = self.roll(kind, call) < getattr(self.plan, kind)
        if struck:
            self.counts[kind] += 1
        return struck

    def roll(self, *purpose: str) -> float:
        """Each purpose has its own dice, so polling more often does not move a payment's fault."""
        seed = ":".join([str(self.plan.seed), *purpose])
        if seed not in self._dice:
            self._dice[seed] = random.Random(seed)
        return self._dice[seed].random()

    def for_call(self, call: str, *, writes: bool) -> Fault | None:
        self.calls[call] += 1
        if self.script[call]:
            fault = self.script[call].popleft()
            self.counts[fault] += 1
            return fault
        if self.strikes("fail", call):
            return "fail"
        if self.strikes("throttle", call):
            return "throttle"
        if call == "pay" and self.strikes("drop_pay"):
            return "drop"
        if (call == "pay" and self.strikes("lose_pay")) or (writes and self.strikes("lose", call)):
            return "hang" if self.roll("hang", call) < 0.5 else "lose"
        return None
