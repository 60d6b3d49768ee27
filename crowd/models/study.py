from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db import models, transaction
from django.db.models import F, Q
from django.template.loader import render_to_string

from crowd.models import texts
from crowd.models.fields import new_secret, number, whole_number
from crowd.models.pay_settings import PaySettings
from crowd.money.terms import Terms


class Role(models.TextChoices):
    """Each is also the name of its page."""

    WRITE = "write", "Writers"
    PLAY = "play", "Players"


class Origin(models.TextChoices):
    HUMAN = "human", "Written by people"
    MODEL = "model", "Model-written sample"
    BOT = "bot", "Synthetic: a rehearsal with bots"


def _as_text(setting: object) -> str:
    """20 and 20.00 are one setting."""
    if isinstance(setting, Decimal):
        return f"{setting.normalize():f}"
    return "" if setting is None else str(setting)


class Study(PaySettings):
    class Status(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"  # nobody new gets in, and those inside finish their assignments
        CLOSED = "closed"  # they finish only the story in hand, for their whole base pay

    title = models.CharField(max_length=120, help_text="Workers see this.")
    slug = models.SlugField(
        "short name", unique=True, help_text="Names the study in commands and releases."
    )
    origin = models.CharField(
        max_length=8,
        choices=Origin,
        default=Origin.HUMAN,
        help_text="Labels every release. It cannot change, so kinds of data never mix.",
    )
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN, editable=False)
    link_key = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    salt = models.CharField(max_length=32, default=new_secret, editable=False)
    protocol_version = models.PositiveIntegerField(default=0, editable=False)
    consent_version = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    contact = models.CharField(
        max_length=300, blank=True, help_text="Who runs the study, and how to reach them."
    )
    consent_text = models.TextField(
        default=texts.CONSENT,
        max_length=20_000,
        help_text="Epithet adds what it stores and publishes. After a change, people agree again.",
    )
    writing_instructions = models.TextField(default=texts.WRITING, max_length=20_000, blank=True)
    playing_instructions = models.TextField(default=texts.PLAYING, max_length=20_000, blank=True)
    debrief = models.TextField(default=texts.DEBRIEF, max_length=20_000, blank=True)
    qualification = models.BooleanField(
        default=True, help_text="Three questions come with the instructions, with two tries."
    )
    answer_days = whole_number(3, 1, 30, "Workers are promised an answer within this many days.")
    retention_days = whole_number(
        90, 1, 3650, "A recruiter's id is erased this long after the work, once all is paid."
    )
    absence_seconds = whole_number(
        1800, 5, 86_400, "A recruited person who is gone this long loses their place."
    )

    target_stories = whole_number(100, 0, 10**7, "Writing stops at this many stories.")
    stories_per_writer = whole_number(3, 1, 1000, "The most that one person may write.")
    min_words = whole_number(60, 20, 1000, "The shortest story.")
    max_words = whole_number(200, 20, 1000, "The longest story.")

    expressions_per_story = whole_number(
        4, 1, 12, "Play stops at this average of verified expressions."
    )
    max_story_words = whole_number(2, 0, 50, "How many of the story's words a clue may use.")
    stories_per_game = whole_number(5, 1, 100, "The length of one person's game.")
    skips_per_game = whole_number(2, 0, 100, "How many targets a player may skip.")
    pairings_per_pair = whole_number(
        2, 1, 100, "How often the lobby may put the same two people together."
    )
    recheck_share = number(
        0.1, 0, 1, "The share of expressions, from 0 to 1, that a stranger guesses again."
    )
    check_share = number(
        0.05, 0, 1, "The share of solo stories that are checks, with known answers."
    )
    hidden_share = number(
        0.2, 0, 1, "The share of stored sets that are first shown without the story."
    )
    screen_players = models.BooleanField(
        default=True, help_text="Spot-check pairs, and set aside the work of flagged players."
    )
    backlog_limit = whole_number(
        100, 1, 10_000, "With this many stored clues waiting, players guess those first."
    )
    lobby_seconds = whole_number(8, 0, 600, "The wait for a partner, before solo work.")
    patience_seconds = whole_number(20, 1, 600, "The wait for a slow partner, before moving on.")
    wait_share = number(
        0.12, 0, 1, "Waits are cut short once they pass this share of a player's time, from 0 to 1."
    )
    turn_seconds = whole_number(300, 1, 3600, "After this long without a move, a player is away.")

    class Meta:
        verbose_name_plural = "studies"
        constraints = [
            models.CheckConstraint(
                condition=Q(min_words__lte=F("max_words")),
                name="study_word_range",
                violation_error_message="Min words must not be more than max words.",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, *arguments: Any, **options: Any) -> None:
        with transaction.atomic():
            super().save(*arguments, **options)
            self._record_protocol()

    @property
    def admits(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def hands_out_work(self) -> bool:
        return self.status != self.Status.CLOSED

    @property
    def full_consent(self) -> str:
        """The facts come from the settings, so that no edit can leave out what is recorded."""
        facts = render_to_string("crowd/consent_facts.txt", {"study": self})
        return f"{self.consent_text.strip()}\n\n{facts.strip()}"

    @cached_property
    def shown_consent(self) -> str:
        """For pages, which never change the study that they show."""
        return self.full_consent

    def instructions(self, role: str) -> str:
        return self.writing_instructions if role == Role.WRITE else self.playing_instructions

    def terms(self, role: str) -> Terms:
        writing, paid = role == Role.WRITE, self.is_recruited
        return Terms.from_times(
            currency=self.currency,
            hourly_pay=self.hourly_pay if paid else 0,
            stories=self.stories_per_writer if writing else self.stories_per_game,
            intro_minutes=self.intro_minutes,
            story_minutes=self.writing_minutes if writing else self.playing_minutes,
            wait_seconds=0 if writing else self.wait_seconds,
            bonus=self.bonus if paid and not writing else 0,
            hard_bonus=self.hard_bonus if paid and not writing else 0,
        )

    def _record_protocol(self) -> None:
        settings = {
            field.name: _as_text(field.to_python(field.value_from_object(self)))
            for field in self._meta.concrete_fields
            if field.editable and field.name not in ("id", "consent_text")
        }
        consent = self.full_consent
        latest = self.protocols.order_by("version").last() or Protocol(version=0, consent_version=0)
        if (latest.consent, latest.settings) != (consent, settings):
            latest = self.protocols.create(
                version=latest.version + 1,
                consent_version=latest.consent_version + (latest.consent != consent),
                consent=consent,
                settings=settings,
            )
        self.protocol_version, self.consent_version = latest.version, latest.consent_version
        super().save(update_fields=["protocol_version", "consent_version"])


class Protocol(models.Model):
    """A study's words and settings between two changes. Every assignment names its own."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="protocols", db_index=False)
    version = models.PositiveIntegerField()
    consent_version = models.PositiveIntegerField()
    consent = models.TextField()
    settings = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="protocol_once")]

    def __str__(self) -> str:
        return f"Protocol {self.version}"
