"""What one assignment asks and pays. It is fixed when the work is offered."""

import math
from dataclasses import dataclass

from crowd.money.amounts import pay_for

BONUSES_PER_STORY = 4  # a player describes or guesses at most one set of rounds on a story
ROUNDING_MARGIN = 3  # held for each person still to be paid: fees are rounded on each payment


@dataclass(frozen=True)
class Terms:
    currency: str
    stories: int
    minutes: int
    hourly_pay: int
    intro_pay: int  # for the consent, the instructions and the qualification
    story_pay: int
    wait_seconds: int
    bonus: int
    hard_bonus: int = 0

    @classmethod
    def from_times(
        cls,
        *,
        currency: str,
        hourly_pay: int,
        stories: int,
        intro_minutes: float,
        story_minutes: float,
        wait_seconds: int = 0,
        bonus: int = 0,
        hard_bonus: int = 0,
    ) -> "Terms":
        # Recruiters take whole minutes, and judge the hourly rate by them.
        minutes = math.ceil(round(intro_minutes + stories * story_minutes, 6))
        reward = pay_for(60 * minutes, hourly_pay)
        story_pay = min(reward // stories, round(story_minutes * hourly_pay / 60))
        intro_pay = reward - stories * story_pay
        base = intro_pay, story_pay
        return cls(currency, stories, minutes, hourly_pay, *base, wait_seconds, bonus, hard_bonus)

    @property
    def reward(self) -> int:
        """The base pay for the whole assignment."""
        return self.intro_pay + self.stories * self.story_pay

    @property
    def most_bonus(self) -> int:
        return self.stories * BONUSES_PER_STORY * (self.bonus + self.hard_bonus)

    @property
    def claim(self) -> int:
        """What the budget holds when the assignment starts: the most that it can earn."""
        most = self.reward + self.wait_pay(self.wait_seconds) + self.most_bonus
        return most and most + ROUNDING_MARGIN

    @property
    def allowed_minutes(self) -> int:
        """Room for a slow worker, and never under Prolific's 2 + 2t + 2√t."""
        return 5 + 3 * self.minutes + math.ceil(self.wait_seconds / 60)

    def wait_pay(self, seconds: float) -> int:
        return pay_for(min(seconds, self.wait_seconds), self.hourly_pay)
