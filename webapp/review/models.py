from django.conf import settings
from django.db import models
from django.db.models import Q

from crowd.models import Participant, Study
from game.models import Round
from stories.models import Story
from webapp.review.evidence.signs import Kind

MAX_REASON_CHARACTERS = 500
_UNSURE = {Kind.MACHINE: "Machine-written?", Kind.COPY: "Copy?"}
KINDS = [(kind.value, _UNSURE.get(kind, kind.replace("_", " ").capitalize())) for kind in Kind]


class Decision(models.Model):
    """One reviewer's verdict on one or more cases, with what is needed to undo it."""

    class Verdict(models.TextChoices):
        KEEP = "keep"
        EXCLUDE = "exclude"

    verdict = models.CharField(max_length=7, choices=Verdict)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)
    changes = models.JSONField(default=dict)  # by case id: `before`, `after` and `with_writer`

    def __str__(self) -> str:
        return f"Decision {self.pk}"


class Case(models.Model):
    """A story or a participant, and where its review stands."""

    class State(models.TextChoices):
        UNFLAGGED = "unflagged"
        OPEN = "open"
        KEPT = "kept"
        EXCLUDED = "excluded"

    study = models.ForeignKey(Study, models.PROTECT, related_name="cases", db_index=False)
    story = models.OneToOneField(Story, models.CASCADE, null=True)
    participant = models.OneToOneField(Participant, models.CASCADE, null=True)
    state = models.CharField(max_length=9, choices=State, default=State.UNFLAGGED)
    severity = models.FloatField(default=0)
    reason = models.TextField(blank=True, help_text="For an exclusion. The worker may be shown it.")
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="cases")
    version = models.PositiveIntegerField(default=0, help_text="Goes up with every change.")

    class Meta:
        ordering = ["-severity", "pk"]
        indexes = [
            models.Index(fields=["state", "-severity", "id"], name="worst_first"),
            models.Index(fields=["study", "state", "-severity", "id"], name="worst_in_a_study"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(story=None) ^ Q(participant=None), name="case_has_one_subject"
            )
        ]

    def __str__(self) -> str:
        return f"story {self.story}" if self.story else f"participant {self.participant}"

    @property
    def subject(self) -> Story | Participant:
        subject = self.story or self.participant
        assert subject is not None
        return subject


class Finding(models.Model):
    """A stored `Sign`."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="findings", db_index=False)
    kind = models.CharField(max_length=20, choices=KINDS)
    source = models.BigIntegerField(default=0)
    weight = models.FloatField()
    summary = models.TextField()
    holds = models.BooleanField(help_text="Whether it held the story from play and releases.")
    found_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-weight", "pk"]
        indexes = [models.Index(fields=["kind", "source"], name="findings_by_source")]
        constraints = [
            models.UniqueConstraint(fields=["case", "kind", "source"], name="found_once")
        ]

    def __str__(self) -> str:
        return self.summary


class Fingerprint(models.Model):
    story = models.OneToOneField(Story, models.CASCADE, primary_key=True)
    phrases = models.BinaryField()  # see `evidence.copies`
    screened = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Fingerprint of story {self.pk}"


class ScreenedClue(models.Model):
    """A mark for each round, since clues are not committed in the order of their ids or times."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True)

    def __str__(self) -> str:
        return f"Round {self.pk}"
