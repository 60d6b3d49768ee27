"""Arithmetic on money. Every amount is a whole number of minor units: cents or pence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise

SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$"}


def major(amount: int) -> Decimal:
    return Decimal(amount).scaleb(-2)


def money(amount: int, currency: str) -> str:
    return f"{'-' if amount < 0 else ''}{SYMBOLS[currency]}{major(abs(amount)):,}"


def pay_for(seconds: float, hourly: int) -> int:
    """Rounded in the worker's favour."""
    return math.ceil(Fraction(seconds) * hourly / 3600)


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """Whole parts in proportion to the weights, which add up to the total exactly."""
    whole = sum(weights)
    marks = [total * so_far // whole for so_far in accumulate(weights, initial=0)]
    return [end - start for start, end in pairwise(marks)]


@dataclass(frozen=True)
class Charges:
    """What the recruiter adds to pay: its fee, and tax on that fee."""

    fee_percent: Decimal
    tax_percent: Decimal

    def on(self, amount: int) -> tuple[int, int]:
        fee = _percent_of(amount, self.fee_percent)
        return fee, _percent_of(fee, self.tax_percent)

    def gross(self, amount: int) -> int:
        fee_rate, tax_rate = Fraction(self.fee_percent) / 100, Fraction(self.tax_percent) / 100
        return math.ceil(amount * (1 + fee_rate * (1 + tax_rate)))


def _percent_of(amount: int, percent: Decimal) -> int:
    return math.floor(amount * Fraction(percent) / 100 + Fraction(1, 2))
