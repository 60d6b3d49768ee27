import secrets
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from crowd.money.amounts import major

MOST_MONEY = 10**10
CODE_LETTERS, CODE_LENGTH = "23456789ABCDEFGHJKMNPQRSTUVWXYZ", 10


def new_secret() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Short enough to copy by hand, without characters that look alike."""
    base = len(CODE_LETTERS)
    number = secrets.randbelow(base**CODE_LENGTH)  # one call to the system, and not one a letter
    return "".join(CODE_LETTERS[number // base**place % base] for place in range(CODE_LENGTH))


def between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def at_most(amount: int) -> list[Any]:
    """For rates of pay, so that all that one person can earn fits its column."""
    return [MaxValueValidator(amount, f"The most is {major(amount):,}.")]


def whole_number(default: int, least: int, most: int, meaning: str) -> models.IntegerField:
    limits = between(least, most)
    return models.PositiveIntegerField(default=default, validators=limits, help_text=meaning)


def number(default: float, least: float, most: float, meaning: str) -> models.FloatField:
    return models.FloatField(default=default, validators=between(least, most), help_text=meaning)


class MoneyInput(forms.DecimalField):
    """People type 10.50, and the program gets 1050."""

    def __init__(self, **options: Any) -> None:
        limits = {"min_value": 0, "max_value": major(MOST_MONEY), "decimal_places": 2}
        super().__init__(**{**options, **limits})

    def prepare_value(self, value: Any) -> Any:
        return major(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> int | None:
        amount: Decimal | None = super().clean(value)
        return None if amount is None else int(amount.scaleb(2))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class MoneyField(models.PositiveBigIntegerField):
    default_validators = [MaxValueValidator(MOST_MONEY)]

    def formfield(self, *arguments: Any, **options: Any) -> Any:
        return super().formfield(*arguments, **{"form_class": MoneyInput, **options})
