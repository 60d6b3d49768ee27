"""Arithmetic on money. Every amount is a whole number of minor units: cents or pence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise

SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$"}


def major(amount: int) -> Decimal:
    return Decimal(amount).scaleb(-2)


def money(amount: int, currency: str) -> str:
    return f"{'-' if amount < 0 else ''}{SYMBOLS[currency]}{major(abs(amount)):,}"


def pay_for(seconds: float, hourly: int) -> int:
    """Rounded in the worker's favour."""
    numerator, denominator = float(seconds).as_integer_ratio()
    return -(-numerator * hourly // (denominator * 3600))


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
        return math.ceil(amount * _gross_factor(self))


@lru_cache
def _gross_factor(charges: Charges) -> Fraction:
    return 1 + Fraction(charges.fee_percent) / 100 * (1 + Fraction(charges.tax_percent) / 100)


def _percent_of(amount: int, percent: Decimal) -> int:
    return math.floor(amount * Fraction(percent) / 100 + Fraction(1, 2))
