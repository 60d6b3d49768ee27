from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from modelserver.settings import DEFAULT_MODEL, MODELS
from releases.models import Release


def model_choices() -> list[tuple[str, str]]:
    return [(name, f"{name}: {description}") for name, description in MODELS.items()]


class Job(models.Model):
    """One training run on a release."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    release = models.ForeignKey(Release, models.PROTECT, related_name="jobs")
    model = models.CharField(max_length=20, choices=model_choices, default=DEFAULT_MODEL)
    epochs = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="Passes over the data. If empty, training stops when validation stops improving.",
    )
    seed = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    heard_at = models.DateTimeField(auto_now_add=True)  # last queued, or last sign of life
    finished_at = models.DateTimeField(null=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    accuracy = models.FloatField(null=True, help_text="On the release's test split.")
    results = models.JSONField(default=dict, help_text="What `train` and `evaluate` reported.")
    run = models.FileField(upload_to="runs", blank=True)

    class Meta:
        verbose_name = "training job"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def is_unfinished(self) -> bool:
        return self.status in self.UNFINISHED
