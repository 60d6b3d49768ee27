from django.db import models

from crowd.models import Study
from crowd.models.fields import MoneyField, between

MOST_STORIES = 10**7


def _percent(name: str) -> models.Field:
    return models.PositiveSmallIntegerField(name, null=True, blank=True, validators=between(0, 100))


class PilotLimits(models.Model):
    """What a pilot must show for the full study to go ahead. A blank limit is not judged."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    full_stories = models.PositiveIntegerField(
        "stories in the full study", null=True, blank=True, validators=between(1, MOST_STORIES)
    )
    most_cost = MoneyField("highest cost of the full study", null=True, blank=True)
    least_hourly_pay = MoneyField("lowest median hourly pay", null=True, blank=True)
    least_accuracy = _percent("lowest share of strangers' guesses right, in %")
    most_hidden_accuracy = _percent("highest share right without the story, in %")
    most_drop_out = _percent("highest share of people who do not finish, in %")
    most_waiting = _percent("highest share of players' time spent waiting, in %")

    set_at = models.DateTimeField(auto_now=True)
    people_before = models.PositiveIntegerField(
        default=0, editable=False, help_text="How many had started when the limits last changed."
    )

    class Meta:
        verbose_name = verbose_name_plural = "pilot limits"

    def __str__(self) -> str:
        return f"Pilot limits of {self.study}"
