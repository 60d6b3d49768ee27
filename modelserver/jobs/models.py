from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from modelserver.settings import ABLATIONS, DEFAULT_MODEL, ENCODERS, MODELS
from releases.models import Release


def _described(offered: dict[str, str]) -> list[tuple[str, str]]:
    return [(name, f"{name}: {description}") for name, description in offered.items()]


def model_choices() -> list[tuple[str, str]]:
    return _described(MODELS)


def encoder_choices() -> list[tuple[str, str]]:
    return _described(ENCODERS)


def ablation_choices() -> list[tuple[str, str]]:
    return _described(ABLATIONS)


def describe(values: dict[str, Any]) -> str:
    def say(value: Any) -> str:
        if isinstance(value, list):
            return " and ".join(value) or "nothing"
        return "default" if value in (None, "") else str(value)

    return ", ".join(f"{name.replace('_', ' ')} {say(value)}" for name, value in values.items())


class Job(models.Model):
    """One training run on a release."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)
    # What one request can give several values of.
    VARIED = ("model", "encoder", "without", "share", "epochs", "batch", "seed")

    release = models.ForeignKey(Release, models.PROTECT, related_name="jobs")
    pretrain = models.ManyToManyField(
        Release,
        related_name="pretrained_jobs",
        blank=True,
        verbose_name="pretrain on",
        help_text="Other releases, whose training splits are read first.",
    )
    model = models.CharField(max_length=20, choices=model_choices, default=DEFAULT_MODEL)
    encoder = models.CharField(
        max_length=200,
        choices=encoder_choices,
        blank=True,
        help_text="If empty, the default of the worker that starts the job.",
    )
    without = models.JSONField(default=list, blank=True, help_text="The parts to leave out.")
    share = models.FloatField(
        default=1.0,
        validators=[MinValueValidator(0.01), MaxValueValidator(1)],
        help_text="The share of the training stories to use, from 0.01 to 1.",
    )
    epochs = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="Passes over the data. If empty, the size of the data decides.",
    )
    batch = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10_000)],
        help_text="Stories in one step; fewer need less memory. If empty, the model's own choice.",
    )
    seed = models.PositiveIntegerField(default=0, validators=[MaxValueValidator(2**31 - 1)])
    thorough = models.BooleanField(
        "thorough report",
        default=False,
        help_text="The report also trains the ablations, the baseline networks and smaller shares "
        "of the data, which takes many times as long.",
    )
    release_sha256 = models.CharField("SHA-256 of the release", max_length=64, blank=True)
    code_version = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0, help_text="How often a worker has taken it.")
    setbacks = models.PositiveIntegerField(default=0)  # attempts lost since work was last stored
    heard_at = models.DateTimeField(auto_now_add=True)  # last queued, or last sign of life
    finished_at = models.DateTimeField(null=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    accuracy = models.FloatField(null=True, help_text="On the release's test split.")
    results = models.JSONField(default=dict, help_text="What `train` and `evaluate` reported.")

    checkpoint = models.FileField(upload_to="checkpoints", blank=True)
    run = models.FileField(upload_to="runs", blank=True)
    run_sha256 = models.CharField("SHA-256 of the run", max_length=64, blank=True)
    card = models.TextField("model card", blank=True)
    report_data = models.FileField(upload_to="reports", blank=True)
    report_page = models.FileField(upload_to="reports", blank=True)
    may_have_leftovers = models.BooleanField(default=False)  # see files.remove_leftovers

    class Meta:
        verbose_name = "training job"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def is_unfinished(self) -> bool:
        return self.status in self.UNFINISHED

    @property
    def file_prefix(self) -> str:
        """With the time, since a restored database gives out its ids again."""
        return f"job-{self.pk}-{self.created_at:%Y%m%d%H%M%S}-"

    @property
    def summary(self) -> str:
        return describe({"model": self.model} | self.training_settings() | {"seed": self.seed})

    def training_settings(self) -> dict[str, Any]:
        """Those that differ from the defaults, which are also the command's."""
        defaults = Job()
        values = {name: getattr(self, name) for name in self.VARIED}
        return {name: value for name, value in values.items() if value != getattr(defaults, name)}

    def ending(self, error: str) -> dict[str, Any]:
        """What an error makes of the job. Once the run is scored, only its report is missing."""
        if "test" in self.results:
            return {"status": self.Status.SUCCEEDED, "progress": 1, "error": f"No report. {error}"}
        return {"status": self.Status.FAILED, "error": error}
