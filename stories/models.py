import secrets

from django.db import models
from django.db.models import Q

from crowd.models import Participant, Study


def random_rank() -> int:
    return secrets.randbits(31)


class Story(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        REPORTED = "reported", "Held"  # out of play and releases until a reviewer decides
        EXCLUDED = "excluded"
        WITHDRAWN = "withdrawn"  # by its writer; no decision of the staff brings it back

    class Split(models.TextChoices):
        TRAIN = "train"
        VALIDATION = "validation"
        TEST = "test"

    study = models.ForeignKey(Study, models.PROTECT, related_name="stories", db_index=False)
    public_id = models.CharField("id in releases", max_length=200)
    text = models.TextField()
    names = models.JSONField()
    writer = models.ForeignKey(
        Participant, models.PROTECT, null=True, blank=True, related_name="stories"
    )
    group = models.CharField(max_length=200)
    split = models.CharField(max_length=10, choices=Split)
    status = models.CharField(max_length=9, choices=Status, default=Status.ACTIVE)
    created_at = models.DateTimeField(auto_now_add=True)

    # The game keeps these, so that handing out a story is one step along an index.
    priority = models.PositiveSmallIntegerField(null=True, default=0)  # 0: unread; null: retired
    rounds_dealt = models.PositiveIntegerField(default=0)
    verified = models.PositiveIntegerField("verified expressions", default=0)
    undecided = models.PositiveIntegerField(default=0)  # rounds that may yet be verified
    rank = models.IntegerField(default=random_rank)

    class Meta:
        verbose_name_plural = "stories"
        constraints = [
            models.UniqueConstraint(fields=["study", "public_id"], name="story_id_once_a_study")
        ]
        indexes = [
            models.Index(
                fields=["study", "status", "priority", "rounds_dealt", "rank"], name="story_queue"
            ),
            models.Index(fields=["study", "split"], name="stories_by_split"),
        ]

    def __str__(self) -> str:
        return self.public_id

    def tally_share(self) -> dict[str, int]:
        """What the story adds to its study's `Tally`."""
        share = {"stories": 1, "verified": self.verified, "undecided": self.undecided}
        share["unread"] = int(self.priority == 0)
        return share if self.status == self.Status.ACTIVE else {}


class SimilarityKey(models.Model):
    """Stories that nearly repeat each other share some of these; see `similarity`."""

    story = models.ForeignKey(Story, models.CASCADE, related_name="similarity_keys")
    key = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return str(self.key)


class Tally(models.Model):
    """Running totals over a study's active stories, so that no hand-out has to count them."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    stories = models.IntegerField(default=0)
    verified = models.IntegerField(default=0)
    undecided = models.IntegerField(default=0)
    unread = models.IntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.stories} stories, {self.verified} verified expressions"

    def shortfall(self, study: Study) -> int:
        """How many more verified expressions the study's target asks for."""
        return max(0, study.expressions_per_story * self.stories - self.verified)


class Draft(models.Model):
    """Four names handed to a writer, and the text so far."""

    writer = models.ForeignKey(Participant, models.PROTECT, related_name="drafts")
    names = models.JSONField()
    text = models.TextField(blank=True)
    typing = models.JSONField(default=dict, blank=True)  # see `typing_record`
    repeats_refused = models.PositiveIntegerField(default=0)
    story = models.OneToOneField(Story, models.PROTECT, null=True, blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    held_until = models.DateTimeField(db_index=True)  # until then it counts towards the target

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["writer"], condition=Q(story=None), name="one_open_draft_a_writer"
            )
        ]

    def __str__(self) -> str:
        return ", ".join(self.names)
