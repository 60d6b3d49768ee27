from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from crowd.models import Study
from crowd.models.fields import MoneyInput
from crowd.money.amounts import Charges, money, pay_for, share_out
from crowd.money.terms import ROUNDING_MARGIN, Terms

percents = st.decimals(0, 100, places=2)
amounts = st.integers(1, 10**7)


def test_money_is_shown_with_its_currency():
    assert [money(30, "GBP"), money(14_000_000, "EUR"), money(-5, "USD")] == [
        *("£0.30", "€140,000.00", "-$0.05")
    ]


def test_tax_is_on_the_fee():
    assert Charges(Decimal("33.33"), Decimal(20)).on(300) == (100, 20)


@given(st.integers(0, 10**7), st.lists(amounts, min_size=1, max_size=200))
def test_shares_add_up_and_are_within_a_cent_of_exact(total, weights):
    shares = share_out(total, weights)
    assert sum(shares) == total
    assert all(abs(s - total * w / sum(weights)) < 1 for s, w in zip(shares, weights, strict=True))


@given(amounts, amounts, percents, percents)
def test_a_claim_covers_a_reward_and_a_bonus_with_their_rounding(reward, bonus, fee, tax):
    charges = Charges(fee, tax)
    cost = reward + bonus + sum(charges.on(reward)) + sum(charges.on(bonus))
    assert cost <= charges.gross(reward + bonus + ROUNDING_MARGIN)


@given(st.integers(1, 5000), st.integers(1, 100), st.floats(0.1, 60), st.floats(0.1, 60))
def test_the_reward_meets_the_hourly_pay_and_prolifics_time_limit(hourly, stories, intro, each):
    terms = Terms.from_times(
        currency="GBP", hourly_pay=hourly, stories=stories, intro_minutes=intro, story_minutes=each
    )
    assert terms.intro_pay >= 0
    assert 0 <= terms.reward * 60 - hourly * terms.minutes < 60
    assert terms.allowed_minutes >= 2 + 2 * terms.minutes + 2 * terms.minutes**0.5


def test_a_part_of_a_cent_goes_to_the_worker():
    assert [pay_for(seconds, 1200) for seconds in (0, 0.1, 3, 3.1)] == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("typed", "cents"), [("10.5", 1050), (" 0.29 ", 29), ("140000", 14 * 10**6)]
)
def test_typed_money_becomes_minor_units(typed, cents):
    field = MoneyInput()
    assert field.clean(typed) == cents
    assert not field.has_changed(cents, typed)


@pytest.mark.parametrize("typed", ["140.000", "10,50", "-1", "1e20", "NaN"])
def test_ambiguous_money_is_refused(typed):
    with pytest.raises(ValidationError):
        MoneyInput().clean(typed)


def test_a_budget_in_another_currency_is_rounded_down():
    study = Study(budget=1001, currency="GBP", exchange_rate=Decimal("0.8555"))
    assert study.cap == 856
