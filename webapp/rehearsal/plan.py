from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """The options of `epithet rehearse`."""

    players: int
    stories: int
    think: float = 0
    hints: int = 1
    arrivals: float = 0
    drop: float = 0
    blind: bool = False
    solo: float = 0
    seed: int | None = None
    cheat: float = 0
    accuracy: tuple[float, float] = (0.85, 0.99)
    recruiter: str | None = None
    budget: int | None = None
    faults: bool = False
    pay: bool = False

    @property
    def absence_seconds(self) -> int:
        """Longer than a bot at work is ever silent."""
        return min(86_400, max(10, round(20 * self.think)))
