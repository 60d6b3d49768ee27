"""Line charts, as coordinates from 0 to 100 that a template draws in SVG."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from webapp.dashboard.forecast import Forecast
from webapp.dashboard.history import Moment

TABLE_ROWS = 8
HEADROOM = 1.12


@dataclass(frozen=True)
class Chart:
    line: str
    area: str
    ahead: str
    band: str
    goal: str
    goal_label: str
    ticks: list[str]
    rows: list[tuple[datetime, str]]  # the same in words


def line_chart(
    moments: list[Moment],
    *,
    now: datetime,
    goal: int,
    goal_name: str,
    show: Callable[[int], str] = "{:,}".format,
    forecast: Forecast | None = None,
) -> Chart | None:
    if not moments:
        return None
    past = [(moment.at, moment.total) for moment in moments] + [(now, moments[-1].total)]
    ahead, band = [], []
    if forecast and (cost := forecast.cost) and (date := forecast.date) and date.value > now:
        ahead = [past[-1], (date.value, cost.value)]
        band = [past[-1], (date.value, cost.high), (date.value, cost.low)]
    start, end = past[0][0], max(at for at, _ in past + band)
    span = max(end - start, timedelta(seconds=1))
    top = HEADROOM * max(1, goal, *(total for _, total in past + band))

    def points(pairs: Iterable[tuple[datetime, int]]) -> str:
        return " ".join(
            f"{100 * (at - start) / span:.2f},{100 - 100 * total / top:.2f}" for at, total in pairs
        )

    style = "%H:%M" if span < timedelta(days=1) else "%d %b" if span.days < 300 else "%b %Y"
    listed = moments[:: -max(1, len(moments) // TABLE_ROWS)][::-1]
    return Chart(
        line=points(past),
        area=points([*past, (now, 0)]),
        ahead=points(ahead),
        band=points(band),
        goal=f"{100 - 100 * goal / top:.2f}",
        goal_label=f"{goal_name} {show(goal)}",
        ticks=[f"{start + span * part:{style}}" for part in (0, 0.5, 1)],
        rows=[(moment.at, show(moment.total)) for moment in listed],
    )
