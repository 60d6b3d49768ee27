import math
from decimal import Decimal

from django.db import models

from crowd.models.fields import MoneyField, at_most, between, number, whole_number
from crowd.money.amounts import SYMBOLS, Charges
from crowd.money.terms import Terms

CURRENCIES = [(code, code) for code in SYMBOLS]


class Source(models.TextChoices):
    OPEN = "open", "An open link, for unpaid volunteers"
    PROLIFIC = "prolific", "Prolific"
    EXTERNAL = "external", "Another site, such as CloudResearch Connect or SONA"
    STAND_IN = "stand_in", "The stand-in for Prolific, for rehearsals"


def _percent(default: str, meaning: str) -> models.DecimalField:
    return models.DecimalField(
        max_digits=5,
        decimal_places=2,
        default=Decimal(default),
        validators=between(0, 100),
        help_text=meaning,
    )


class PaySettings(models.Model):
    """A study's recruiter, budget and rates."""

    recruiter = models.CharField(max_length=8, choices=Source, default=Source.OPEN)
    workspace = models.SlugField(
        "Prolific workspace",
        blank=True,
        db_index=False,
        help_text="The id in the workspace's address on Prolific.",
    )
    currency = models.CharField(
        max_length=3,
        choices=CURRENCIES,
        default="EUR",
        help_text="Of pay and the ledger. It must be that of the recruiter's account.",
    )
    budget = MoneyField(default=0, help_text="A hard cap on pay, fees and tax together.")
    budget_currency = models.CharField(max_length=3, choices=CURRENCIES, default="EUR")
    exchange_rate = models.DecimalField(
        max_digits=9,
        decimal_places=6,
        null=True,
        blank=True,
        validators=between(0.01, 100),
        help_text="If the currencies differ. For a budget in EUR and pay in GBP: GBP for 1 EUR.",
    )
    fee_percent = _percent("33.33", "The recruiter's fee on pay and bonuses.")
    tax_percent = _percent("20", "VAT on that fee.")
    second_approval_above = MoneyField(
        default=500_000, help_text="A larger payout needs a second admin's approval."
    )

    hourly_pay = MoneyField(
        default=1050,
        validators=at_most(100_000),
        help_text="With the times below, it sets the base pay.",
    )
    hourly_floor = MoneyField(
        default=900, validators=at_most(100_000), help_text="You are warned when people earn less."
    )
    bonus = MoneyField(
        default=2,
        validators=at_most(10_000),
        help_text="To the describer and the guesser of each verified expression.",
    )
    hard_bonus = MoneyField(
        default=0,
        validators=at_most(10_000),
        help_text="To the describer of each expression that two people guess right and the "
        "published model does not. Strangers must then read more stories, which costs more.",
    )
    intro_minutes = number(2, 0.1, 60, "Expected for consent, instructions and practice.")
    writing_minutes = number(5, 0.1, 60, "Expected for writing one story.")
    playing_minutes = number(2, 0.1, 60, "Expected for playing one story.")
    wait_seconds = whole_number(
        300, 0, 3600, "The most paid waiting for one player, who after that never has to wait."
    )

    class Meta:
        abstract = True

    @property
    def is_recruited(self) -> bool:
        return self.recruiter != Source.OPEN

    @property
    def charges(self) -> Charges:
        return Charges(self.fee_percent, self.tax_percent)

    def place_cost(self, terms: Terms) -> int:
        """The most that one assignment can cost, with fees and tax."""
        return self.charges.gross(terms.claim)

    @property
    def cap(self) -> int:
        """The budget in the currency of pay."""
        same = self.budget_currency == self.currency
        return self.budget if same else math.floor(self.budget * (self.exchange_rate or 0))
