from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import crowd.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("write", "Writers"), ("play", "Players")], max_length=5
                    ),
                ),
                ("fixed_terms", models.JSONField(default=dict, editable=False)),
                ("protocol_version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("completed", "Completed"),
                            ("left", "Left early"),
                            ("absent", "Went away"),
                            ("unqualified", "Did not qualify"),
                            ("stopped", "Stopped by the staff"),
                        ],
                        default="active",
                        max_length=11,
                    ),
                ),
                ("qualified", models.BooleanField(default=False)),
                ("failed_tries", models.PositiveSmallIntegerField(default=0)),
                ("stories_done", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("waited", models.FloatField(default=0)),
                ("submission_id", models.CharField(blank=True, max_length=100)),
                (
                    "submission",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("active", "Active"),
                            ("awaiting", "Awaiting review"),
                            ("approved", "Approved"),
                            ("returned", "Returned"),
                            ("timed_out", "Timed Out"),
                            ("rejected", "Rejected"),
                        ],
                        max_length=9,
                    ),
                ),
                ("news", models.BooleanField(default=False)),
                ("earned", models.PositiveIntegerField(default=0)),
                ("paid", models.PositiveIntegerField(default=0)),
                ("base_left", models.PositiveIntegerField(default=0)),
                ("bonus_left", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "recruiter",
                    models.CharField(
                        choices=[
                            ("open", "An open link, for unpaid volunteers"),
                            ("prolific", "Prolific"),
                            ("external", "Another site, such as CloudResearch Connect or SONA"),
                            ("stand_in", "The stand-in for Prolific, for rehearsals"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
                (
                    "workspace",
                    models.SlugField(
                        blank=True,
                        db_index=False,
                        help_text="The id in the workspace's address on Prolific.",
                        verbose_name="Prolific workspace",
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        choices=[("EUR", "EUR"), ("GBP", "GBP"), ("USD", "USD")],
                        default="EUR",
                        help_text="Of pay and the ledger. It must be that of the recruiter's account.",
                        max_length=3,
                    ),
                ),
                (
                    "budget",
                    crowd.models.fields.MoneyField(
                        default=0, help_text="A hard cap on pay, fees and tax together."
                    ),
                ),
                (
                    "budget_currency",
                    models.CharField(
                        choices=[("EUR", "EUR"), ("GBP", "GBP"), ("USD", "USD")],
                        default="EUR",
                        max_length=3,
                    ),
                ),
                (
                    "exchange_rate",
                    models.DecimalField(
                        blank=True,
                        decimal_places=6,
                        help_text="If the currencies differ. For a budget in EUR and pay in GBP: GBP for 1 EUR.",
                        max_digits=9,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "fee_percent",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("33.33"),
                        help_text="The recruiter's fee on pay and bonuses.",
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "tax_percent",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("20"),
                        help_text="VAT on that fee.",
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "second_approval_above",
                    crowd.models.fields.MoneyField(
                        default=500000, help_text="A larger payout needs a second admin's approval."
                    ),
                ),
                (
                    "hourly_pay",
                    crowd.models.fields.MoneyField(
                        default=1050, help_text="With the times below, it sets the base pay."
                    ),
                ),
                (
                    "hourly_floor",
                    crowd.models.fields.MoneyField(
                        default=900, help_text="You are warned when people earn less."
                    ),
                ),
                (
                    "bonus",
                    crowd.models.fields.MoneyField(
                        default=2,
                        help_text="To the describer and the guesser of each verified expression.",
                    ),
                ),
                (
                    "intro_minutes",
                    models.FloatField(
                        default=2,
                        help_text="Expected for consent, instructions and practice.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(60),
                        ],
                    ),
                ),
                (
                    "writing_minutes",
                    models.FloatField(
                        default=5,
                        help_text="Expected for writing one story.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(60),
                        ],
                    ),
                ),
                (
                    "playing_minutes",
                    models.FloatField(
                        default=2,
                        help_text="Expected for playing one story.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(60),
                        ],
                    ),
                ),
                (
                    "wait_seconds",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="The most paid waiting for one player, who after that never has to wait.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(3600),
                        ],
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
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        editable=False,
                        max_length=8,
                    ),
                ),
                (
                    "link_key",
                    models.CharField(
                        default=crowd.models.fields.new_secret,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=crowd.models.fields.new_secret, editable=False, max_length=32
                    ),
                ),
                ("protocol_version", models.PositiveIntegerField(default=0, editable=False)),
                ("consent_version", models.PositiveIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "contact",
                    models.CharField(
                        blank=True,
                        help_text="Who runs the study, and how to reach them.",
                        max_length=300,
                    ),
                ),
                (
                    "consent_text",
                    models.TextField(
                        default="This study is about how people refer to the characters of a story. You write short stories, or play a guessing game about other people's stories.\n\nPlease do not write about real people. Stories by other participants are checked, but may still upset you; you can report any story and get another.\n\nTaking part is voluntary, and you can stop at any time.",
                        help_text="Epithet adds what it stores and publishes. After a change, people agree again.",
                        max_length=20000,
                    ),
                ),
                (
                    "writing_instructions",
                    models.TextField(
                        blank=True,
                        default="You get four names, and make up a short story in English about them.\n\nGive each character something of their own: a job, a habit, something they do. Other people will have to tell them apart.\n\nWrite it yourself, here on the page. Do not copy a story or use an AI tool, and do not write about real people.",
                        max_length=20000,
                    ),
                ),
                (
                    "playing_instructions",
                    models.TextField(
                        blank=True,
                        default="You read a short story, and describe some of its characters without naming them: “the medicine student”. Another player, who has read the same story, guesses whom you mean. You guess other players' clues too.\n\nA good clue is one that any reader of the story would understand. Strangers guess some clues again, so private codes do not count.\n\nThe same character can come up more than once. A wrong guess never lowers anyone's base pay.",
                        max_length=20000,
                    ),
                ),
                (
                    "debrief",
                    models.TextField(
                        blank=True,
                        default="The stories and clues help researchers to study how people choose words to point at someone, and to test whether computer models can follow them.",
                        max_length=20000,
                    ),
                ),
                (
                    "qualification",
                    models.BooleanField(
                        default=True,
                        help_text="Three questions come with the instructions, with two tries.",
                    ),
                ),
                (
                    "answer_days",
                    models.PositiveIntegerField(
                        default=3,
                        help_text="Workers are promised an answer within this many days.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                    ),
                ),
                (
                    "retention_days",
                    models.PositiveIntegerField(
                        default=90,
                        help_text="A recruiter's id is erased this long after the work, once all is paid.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3650),
                        ],
                    ),
                ),
                (
                    "absence_seconds",
                    models.PositiveIntegerField(
                        default=1800,
                        help_text="A recruited person who is gone this long loses their place.",
                        validators=[
                            django.core.validators.MinValueValidator(5),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                    ),
                ),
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
                    "check_share",
                    models.FloatField(
                        default=0.05,
                        help_text="The share of solo stories that are checks, with known answers.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "hidden_share",
                    models.FloatField(
                        default=0.2,
                        help_text="The share of stored sets that are first shown without the story.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "screen_players",
                    models.BooleanField(
                        default=True,
                        help_text="Spot-check pairs, and set aside the work of flagged players.",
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
                    "wait_share",
                    models.FloatField(
                        default=0.12,
                        help_text="Waits are cut short once they pass this share of a player's time, from 0 to 1.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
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
            },
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("given_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Enquiry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("problem", "Something went wrong"),
                            ("dispute", "I disagree with my pay or a decision"),
                        ],
                        max_length=7,
                    ),
                ),
                ("text", models.TextField(max_length=2000)),
                ("sent_at", models.DateTimeField(auto_now_add=True)),
                ("due_at", models.DateTimeField()),
                ("answer", models.TextField(blank=True, max_length=2000)),
                ("answered_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name_plural": "enquiries",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("intro", "Consent and instructions"),
                            ("story", "Base pay for stories"),
                            ("guarantee", "The rest of the base pay"),
                            ("waiting", "Waiting"),
                            ("bonus", "Bonuses for verified clues"),
                            ("top_up", "Top-up to the hourly floor"),
                            ("award", "Extra pay from the researchers"),
                            ("unearned", "Approved on the recruiter's site"),
                            ("reward_paid", "Paid as the reward"),
                            ("bonus_paid", "Paid as a bonus"),
                            ("fee", "The recruiter's fee"),
                            ("tax", "Tax on the fee"),
                        ],
                        max_length=11,
                    ),
                ),
                ("ref", models.CharField(blank=True, max_length=80)),
                ("amount", models.PositiveBigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "ledger entry",
                "verbose_name_plural": "ledger",
            },
        ),
        migrations.CreateModel(
            name="HookSecret",
            fields=[
                ("workspace", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("secret", models.CharField(max_length=500)),
            ],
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
                        default=crowd.models.fields.new_secret,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=crowd.models.fields.new_code,
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
                (
                    "completion_code",
                    models.CharField(
                        default=crowd.models.fields.new_code, editable=False, max_length=10
                    ),
                ),
                ("consent_version", models.PositiveIntegerField(editable=False)),
                ("consented_at", models.DateTimeField(auto_now_add=True)),
                ("recruiter_id", models.CharField(blank=True, editable=False, max_length=100)),
                ("fingerprint", models.CharField(blank=True, editable=False, max_length=64)),
                ("erasure_asked", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "permissions": [("see_recruiter_id", "Can see recruiters' ids")],
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("reward", "Reward"), ("bonus", "Bonus")], max_length=6
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("queued", "Queued"),
                            ("unknown", "Unknown"),
                            ("sent", "Sent"),
                            ("paid", "Paid"),
                            ("failed", "Failed"),
                        ],
                        default="proposed",
                        max_length=8,
                    ),
                ),
                ("amount", models.PositiveBigIntegerField()),
                ("fee", models.PositiveBigIntegerField()),
                ("tax", models.PositiveBigIntegerField()),
                ("sent_at", models.DateTimeField(null=True)),
                ("check_at", models.DateTimeField(null=True)),
                ("note", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("preview", "Preview"),
                            ("needs_approval", "Needs a second admin"),
                            ("confirmed", "Confirmed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="preview",
                        max_length=14,
                    ),
                ),
                ("amount", models.PositiveBigIntegerField()),
                (
                    "charges",
                    models.PositiveBigIntegerField(verbose_name="fees and tax, as expected"),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("write", "Writers"), ("play", "Players")], max_length=5
                    ),
                ),
                ("fixed_terms", models.JSONField(default=dict, editable=False)),
                (
                    "key",
                    models.CharField(
                        default=crowd.models.fields.new_secret,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=6,
                    ),
                ),
                (
                    "places",
                    models.PositiveIntegerField(
                        default=20,
                        help_text="The most people who may complete it.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                ("site", models.CharField(editable=False, max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "signed_links",
                    models.BooleanField(
                        default=False,
                        help_text="Prolific's secure URL, which only some workspaces have.",
                    ),
                ),
                (
                    "completion_code",
                    models.SlugField(
                        blank=True,
                        db_index=False,
                        help_text="The other site's code for this project. Without it, each person gets their own.",
                    ),
                ),
                (
                    "completion_url",
                    models.URLField(
                        blank=True,
                        help_text="The other site's link for those who finish. XXXX in it becomes their id.",
                        max_length=500,
                        verbose_name="completion link",
                    ),
                ),
                ("remote_id", models.CharField(blank=True, editable=False, max_length=100)),
                ("remote_status", models.CharField(blank=True, editable=False, max_length=30)),
                ("places_offered", models.PositiveIntegerField(default=0, editable=False)),
                ("outsiders", models.PositiveIntegerField(default=0, editable=False)),
                ("strays", models.PositiveIntegerField(default=0, editable=False)),
                ("asked_to_return", models.JSONField(default=list, editable=False)),
                ("hold_up", models.CharField(blank=True, editable=False, max_length=200)),
                ("problem", models.TextField(blank=True, editable=False)),
                (
                    "leased_until",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "list_again_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Protocol",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("consent_version", models.PositiveIntegerField()),
                ("consent", models.TextField()),
                ("settings", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="totals",
                        serialize=False,
                        to="crowd.study",
                    ),
                ),
                ("claims", models.BigIntegerField(default=0)),
                ("spent", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.CheckConstraint(
                condition=models.Q(("min_words__lte", models.F("max_words"))),
                name="study_word_range",
                violation_error_message="Min words must not be more than max words.",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assignments",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="enquiry",
            name="answered_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="entries",
                to="crowd.assignment",
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="entries",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="participants",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="enquiry",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="enquiries",
                to="crowd.participant",
            ),
        ),
        migrations.AddField(
            model_name="consent",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="consents",
                to="crowd.participant",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assignments",
                to="crowd.participant",
            ),
        ),
        migrations.AddField(
            model_name="payment",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="payments",
                to="crowd.assignment",
            ),
        ),
        migrations.AddField(
            model_name="payout",
            name="approved_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="payout",
            name="confirmed_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="payout",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="payouts",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="payment",
            name="payout",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="payments",
                to="crowd.payout",
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="postings",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="payment",
            name="posting",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="payments",
                to="crowd.posting",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="posting",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assignments",
                to="crowd.posting",
            ),
        ),
        migrations.AddField(
            model_name="protocol",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="protocols",
                to="crowd.study",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["study", "kind"], name="entries_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                fields=("assignment", "kind", "ref"), name="booked_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("assignment", None)),
                fields=("kind", "ref"),
                name="stray_booked_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("fingerprint", ""), _negated=True),
                fields=("fingerprint",),
                name="one_row_a_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="consent",
            constraint=models.UniqueConstraint(
                fields=("participant", "version"), name="consent_once"
            ),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(fields=["posting", "state"], name="payments_by_state"),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["paid", "failed"]), _negated=True),
                fields=("assignment", "kind"),
                name="one_payment_under_way",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["study", "role", "status"], name="assignments_by_status"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("status", "active")), fields=["seen_at"], name="at_work"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("bonus_left__gt", 0)), fields=["study"], name="bonus_pending"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["submission_id"], name="assignments_by_submission"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("participant", "role"), name="each_role_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("paid__lte", models.F("earned"))), name="paid_earned"
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.UniqueConstraint(fields=("study", "version"), name="protocol_once"),
        ),
    ]
