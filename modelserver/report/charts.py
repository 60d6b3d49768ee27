"""Places the points and ticks of a line chart; templates/parts.html draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 44, 344, 10, 176
MAX_TICKS = 5

# x and y; and the ends of y's interval, where it has one.
Point = Sequence[float]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]
    is_log: bool = False

    def place(self, value: float, start: int, end: int) -> float:
        low, high, value = map(math.log if self.is_log else float, (self.low, self.high, value))
        return round(start + (end - start) * (value - low) / (high - low), 1)


def line_chart(
    series: dict[str, list[Point]], *, shares: bool, log_x: bool = False
) -> dict[str, Any]:
    """A series keeps its number, and so its colour, even if an earlier one is empty."""
    finite = {
        label: [point for point in points if all(_is_number(part) for part in point)]
        for label, points in series.items()
    }
    every = [point for points in finite.values() for point in points]
    if not every:
        return {}
    xs, ys = [point[0] for point in every], [part for point in every for part in point[1:]]
    x = _log_axis(xs) if log_x else _axis(0, max(xs), least_step=1)
    y = _axis(max(0, min(ys) - 0.02), min(1, max(ys) + 0.02), 0.01) if shares else _axis(0, max(ys))

    def placed(point: Point) -> list[float]:
        return [x.place(point[0], LEFT, RIGHT), *(y.place(one, BOTTOM, TOP) for one in point[1:])]

    return {
        "box": {"left": LEFT, "right": RIGHT, "bottom": BOTTOM},
        "x_ticks": [(x.place(tick, LEFT, RIGHT), f"{tick:,.0f}") for tick in x.ticks],
        "y_ticks": [
            (y.place(tick, BOTTOM, TOP), f"{tick:.0%}" if shares else f"{tick:g}")
            for tick in y.ticks
        ],
        "lines": [
            {"number": number, "label": label, "points": list(map(placed, points))}
            for number, (label, points) in enumerate(finite.items())
            if points
        ],
    }


def _is_number(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _axis(low: float, high: float, least_step: float = 1e-6) -> Axis:
    rough = max((high - low) / MAX_TICKS, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(round(low / step, 6))
    last = max(first + 1, math.ceil(round(high / step, 6)))
    return Axis(first * step, last * step, [step * tick for tick in range(first, last + 1)])


def _log_axis(values: list[float]) -> Axis:
    """Its ticks are the values themselves, as far as they leave room for their labels."""
    low, high = min(values) / 1.3, max(values) * 1.3
    ticks = [max(values)]
    for value in sorted(values, reverse=True):
        if ticks[-1] / value >= (high / low) ** (1 / (MAX_TICKS + 1)):
            ticks.append(value)
    return Axis(low, high, ticks, is_log=True)
