"""Where the money stands."""

from dataclasses import asdict, dataclass

from crowd.models import Role, Study
from webapp.console.figures import Funds, funds
from webapp.dashboard.history import Moment
from webapp.dashboard.measures import Measures, RealPay
from webapp.dashboard.pacing import paced


@dataclass(frozen=True)
class Spending(Funds):
    @property
    def so_far(self) -> int:
        return self.spent + self.owed


@dataclass(frozen=True)
class Finances:
    currency: str
    spending: Spending
    over_time: list[Moment]
    writing_per_story: float | None
    playing_per_expression: float | None
    all_per_expression: float | None  # with its part of a story
    hourly_floor: int
    hourly_pay: list[RealPay]

    @property
    def pay_scale(self) -> float:
        """Where the bars for hourly pay end."""
        return 1.1 * max([self.hourly_floor, *(pay.median for pay in self.hourly_pay)])


def finances_of(study: Study, measures: Measures) -> Finances:
    writing, playing = (measures.crowds[role].rate() for role in Role.values)
    both = playing and playing + (writing or 0) / study.expressions_per_story
    return Finances(
        currency=study.currency,
        spending=_spending(study),
        over_time=measures.cost,
        writing_per_story=writing,
        playing_per_expression=playing,
        all_per_expression=both,
        hourly_floor=study.hourly_floor,
        hourly_pay=measures.pay,
    )


@paced
def _spending(study: Study) -> Spending:
    return Spending(**asdict(funds(study)))
