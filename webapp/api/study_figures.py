"""The shapes of a study's sums. Money is in minor units of the `currency` beside it."""

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, DictField, IntegerField, ListField
from rest_framework_dataclasses.serializers import DataclassSerializer

from crowd.models import Role
from webapp.console.figures import HeldPay, Rate


class PayTermsSerializer(serializers.Serializer):
    currency = CharField()
    stories = IntegerField()
    minutes = IntegerField()
    reward = IntegerField(help_text="The base pay.")
    hourly_pay = IntegerField()
    wait_seconds = IntegerField()
    bonus = IntegerField()
    hard_bonus = IntegerField()
    most_bonus = IntegerField(help_text="Of both kinds together.")


class OfferSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)
    terms = PayTermsSerializer()
    place_cost = IntegerField(help_text="The most that one place costs, with fees and tax.")
    people_wanted = IntegerField()
    unready = ListField(child=CharField(), help_text="What to put right before publishing.")


class RecruitingSerializer(serializers.Serializer):
    links = DictField(child=CharField(), help_text="An open study's. Others recruit by postings.")
    offers = OfferSerializer(many=True)


class FundsSerializer(serializers.Serializer):
    currency = CharField()
    cap = IntegerField(help_text="The sum of the next four, which all count fees and tax.")
    spent = IntegerField()
    owed = IntegerField()
    reserved = IntegerField()
    free = IntegerField()
    held: DataclassSerializer = DataclassSerializer(
        dataclass=HeldPay, many=True, help_text="Owed, but not yet payable. Before fees."
    )


class HourlyPaySerializer(serializers.Serializer):
    currency = CharField()
    floor = IntegerField()
    rates: DataclassSerializer = DataclassSerializer(dataclass=Rate, many=True)


class TopUpSerializer(serializers.Serializer):
    currency = CharField()
    people = IntegerField()
    amount = IntegerField()
    total = IntegerField(help_text="With fees and tax. Send it as `accepted_cost`.")


class StatementSerializer(serializers.Serializer):
    currency = CharField()
    ledger = DictField(child=IntegerField())
    recruiter = DictField(child=IntegerField(), allow_null=True)
    agrees = BooleanField()


class TrialSerializer(serializers.Serializer):
    running = BooleanField()
    progress = CharField()
    result = DictField(allow_null=True, help_text="As from `epithet rehearse --json`.")
