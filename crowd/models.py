import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q

DEFAULT_CONSENT = """\
This study is about how people refer to the characters of a story. You can write short stories, \
play a guessing game about other people's stories, or both.

We store what you write and guess, and when. Your stories, clues and guesses will be published \
for research under a random code. We do not store your name or your network address. Please do \
not write about real people.

Taking part is voluntary, and you can stop at any time."""


def new_secret() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Short enough to copy by hand, without characters that look alike."""
    return "".join(secrets.choice("23456789ABCDEFGHJKMNPQRSTUVWXYZ") for _ in range(10))


def _whole_number(default: int, least: int, most: int, meaning: str) -> models.IntegerField:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveIntegerField(default=default, validators=limits, help_text=meaning)


def _share(default: float, meaning: str) -> models.FloatField:
    limits = [MinValueValidator(0), MaxValueValidator(1)]
    return models.FloatField(default=default, validators=limits, help_text=f"{meaning} 0 to 1.")


class Origin(models.TextChoices):
    HUMAN = "human", "Written by people"
    MODEL = "model", "Model-written sample"
    BOT = "bot", "Synthetic: a rehearsal with bots"


class Study(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"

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
    status = models.CharField(
        max_length=8,
        choices=Status,
        default=Status.OPEN,
        help_text="A closed study hands out no new work; people can finish the story in hand.",
    )
    link_key = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    consent_text = models.TextField(
        default=DEFAULT_CONSENT, help_text="Add who runs the study and how to reach them."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    target_stories = _whole_number(100, 0, 10**7, "Writing stops at this many stories.")
    stories_per_writer = _whole_number(3, 1, 1000, "The most that one person may write.")
    min_words = _whole_number(60, 20, 1000, "The shortest story.")
    max_words = _whole_number(200, 20, 1000, "The longest story.")

    expressions_per_story = _whole_number(
        4, 1, 12, "Play stops at this average of verified expressions."
    )
    max_story_words = _whole_number(2, 0, 50, "How many of the story's words a clue may use.")
    stories_per_game = _whole_number(5, 1, 100, "The length of one person's game.")
    skips_per_game = _whole_number(2, 0, 100, "How many targets a player may skip.")
    recheck_share = _share(0.1, "The share of expressions that a stranger guesses again.")
    check_share = _share(0.05, "The share of solo stories that are checks, with known answers.")
    hidden_share = _share(0.2, "The share of stored sets that are first shown without the story.")
    screen_players = models.BooleanField(
        default=True, help_text="Spot-check pairs, and set aside the work of flagged players."
    )
    backlog_limit = _whole_number(
        100, 1, 10_000, "With this many stored clues waiting, players guess those first."
    )
    lobby_seconds = _whole_number(8, 0, 600, "The wait for a partner, before solo work.")
    patience_seconds = _whole_number(20, 1, 600, "The wait for a slow partner, before moving on.")
    turn_seconds = _whole_number(300, 1, 3600, "After this long without a move, a player is away.")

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

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN


class Participant(models.Model):
    """One person in one study. The row exists only once they have consented, as an adult."""

    class Standing(models.TextChoices):
        ORDINARY = "ordinary"
        TRUSTED = "trusted"  # a reviewer's word, which outweighs every automatic flag
        EXCLUDED = "excluded"
        WITHDRAWN = "withdrawn"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    standing = models.CharField(max_length=9, choices=Standing, default=Standing.ORDINARY)
    token = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    pseudonym = models.CharField(max_length=10, unique=True, default=new_code, editable=False)
    completion_code = models.CharField(max_length=10, default=new_code, editable=False)
    consent_text = models.TextField(editable=False)
    consented_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.pseudonym
