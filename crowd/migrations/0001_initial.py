import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import crowd.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(help_text="Workers see this.", max_length=120)),
                (
                    "slug",
                    models.SlugField(
                        help_text="Names the study in commands and releases.",
                        unique=True,
                        verbose_name="short name",
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("human", "Written by people"),
                            ("model", "Model-written sample"),
                            ("bot", "Synthetic: a rehearsal with bots"),
                        ],
                        default="human",
                        help_text="Labels every release. It cannot change, so kinds of data never mix.",
                        max_length=8,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("closed", "Closed")],
                        default="open",
                        help_text="A closed study hands out no new work; people can finish the story in hand.",
                        max_length=8,
                    ),
                ),
                (
                    "link_key",
                    models.CharField(
                        default=crowd.models.new_secret, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "consent_text",
                    models.TextField(
                        default="This study is about how people refer to the characters of a story. You can write short stories, play a guessing game about other people's stories, or both.\n\nWe store what you write and guess, and when. Your stories, clues and guesses will be published for research under a random code. We do not store your name or your network address. Please do not write about real people.\n\nTaking part is voluntary, and you can stop at any time.",
                        help_text="Add who runs the study and how to reach them.",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "target_stories",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="Writing stops at this many stories.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                    ),
                ),
                (
                    "stories_per_writer",
                    models.PositiveIntegerField(
                        default=3,
                        help_text="The most that one person may write.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "min_words",
                    models.PositiveIntegerField(
                        default=60,
                        help_text="The shortest story.",
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "max_words",
                    models.PositiveIntegerField(
                        default=200,
                        help_text="The longest story.",
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "expressions_per_story",
                    models.PositiveIntegerField(
                        default=4,
                        help_text="Play stops at this average of verified expressions.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(12),
                        ],
                    ),
                ),
                (
                    "max_story_words",
                    models.PositiveIntegerField(
                        default=2,
                        help_text="How many of the story's words a clue may use.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "stories_per_game",
                    models.PositiveIntegerField(
                        default=5,
                        help_text="The length of one person's game.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "skips_per_game",
                    models.PositiveIntegerField(
                        default=2,
                        help_text="How many targets a player may skip.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "recheck_share",
                    models.FloatField(
                        default=0.1,
                        help_text="The share of expressions, from 0 to 1, that a stranger guesses again.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "suspicious_run",
                    models.PositiveIntegerField(
                        default=16,
                        help_text="A pair with this many guesses, and no miss, has all its clues rechecked.",
                        validators=[
                            django.core.validators.MinValueValidator(4),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "backlog_limit",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="With this many stored clues waiting, players guess those first.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "lobby_seconds",
                    models.PositiveIntegerField(
                        default=8,
                        help_text="The wait for a partner, before solo work.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(600),
                        ],
                    ),
                ),
                (
                    "patience_seconds",
                    models.PositiveIntegerField(
                        default=20,
                        help_text="The wait for a slow partner, before moving on.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                    ),
                ),
                (
                    "turn_seconds",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="After this long without a move, a player is away.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("min_words__lte", models.F("max_words"))),
                        name="study_word_range",
                        violation_error_message="Min words must not be more than max words.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("ordinary", "Ordinary"),
                            ("trusted", "Trusted"),
                            ("excluded", "Excluded"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="ordinary",
                        max_length=9,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=crowd.models.new_secret, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=crowd.models.new_code, editable=False, max_length=10, unique=True
                    ),
                ),
                (
                    "completion_code",
                    models.CharField(default=crowd.models.new_code, editable=False, max_length=10),
                ),
                ("consent_text", models.TextField(editable=False)),
                ("consented_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="crowd.study",
                    ),
                ),
            ],
        ),
    ]
