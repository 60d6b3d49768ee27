from django.db import models
from django.db.models import Q

from game.models import Judge
from modelserver.jobs.models import Job


class PublishedModel(Judge):
    """A job's run that is or was in service. One is live at a time."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="published")
    is_live = models.BooleanField(default=False)
    is_public = models.BooleanField(
        "open to the public",
        default=False,
        help_text="Anybody may then use the demo page and the scoring endpoint. Staff always may.",
    )
    problem = models.TextField(blank=True, help_text="Why the worker could not load it.")

    class Meta:
        ordering = ["-published_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_live"], condition=Q(is_live=True), name="one_live_model"
            )
        ]


def live_model() -> PublishedModel | None:
    live = PublishedModel.objects.filter(is_live=True).select_related("job")
    return live.defer("job__log", "job__card", "job__results").first()
