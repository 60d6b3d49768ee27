import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.db import migrations, models

import stories.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
        ("stories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="crowd.study",
                    ),
                ),
                ("state", models.CharField(blank=True, max_length=64)),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("waived", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="crowd.participant",
                    ),
                ),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("practice", "Practice"),
                            ("waiting", "Waiting"),
                            ("playing", "Playing"),
                            ("away", "Away"),
                            ("no_work", "No Work"),
                            ("finished", "Finished"),
                        ],
                        default="practice",
                        max_length=8,
                    ),
                ),
                (
                    "notice",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("partner_left", "Partner Left"),
                            ("partner_slow", "Partner Slow"),
                            ("reported", "Reported"),
                        ],
                        max_length=12,
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=100)),
                ("version", models.PositiveIntegerField(default=0)),
                ("deadline", models.DateTimeField(db_index=True, null=True)),
                ("name_seed", models.IntegerField(default=stories.models.random_rank)),
                (
                    "trust",
                    models.CharField(
                        blank=True,
                        choices=[("doubted", "Doubted"), ("barred", "Barred")],
                        max_length=7,
                    ),
                ),
                ("ready", models.BooleanField(default=False)),
                ("blocked", models.BooleanField(default=False)),
                ("practice_answer", models.CharField(blank=True, max_length=200)),
                ("practice_clue", models.TextField(blank=True)),
                ("score", models.PositiveIntegerField(default=0)),
                ("stories_done", models.PositiveIntegerField(default=0)),
                ("skips", models.PositiveIntegerField(default=0)),
                ("reports", models.PositiveIntegerField(default=0)),
                ("extensions", models.PositiveIntegerField(default=0)),
                ("left_early", models.BooleanField(default=False)),
                ("stories_due", models.PositiveIntegerField()),
                ("earned", models.PositiveIntegerField(default=0)),
                ("wait_left", models.FloatField()),
                (
                    "clock",
                    models.CharField(
                        blank=True,
                        choices=[("working", "Working"), ("waiting", "Waiting")],
                        default="working",
                        max_length=7,
                    ),
                ),
                ("clock_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("worked", models.FloatField(default=0)),
                ("waited", models.FloatField(default=0)),
                ("unbooked_work", models.FloatField(default=0)),
                ("unbooked_wait", models.FloatField(default=0)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, to="crowd.assignment"
                    ),
                ),
                (
                    "partner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="game.player",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="stories.story",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="players",
                        to="crowd.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reliability",
            fields=[
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reliability",
                        serialize=False,
                        to="game.player",
                    ),
                ),
                (
                    "flag",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("random", "Random guesses"),
                            ("unclear", "Unclear clues"),
                            ("code", "Private code"),
                        ],
                        max_length=7,
                    ),
                ),
                ("risk", models.FloatField(default=0)),
                ("guessing_risk", models.FloatField(default=0)),
                ("describing_risk", models.FloatField(default=0)),
                ("code_risk", models.FloatField(default=0)),
                ("wants_checks", models.BooleanField(default=False)),
                ("guessing", models.FloatField(default=0)),
                ("guessing_low", models.FloatField(default=0)),
                ("guessing_high", models.FloatField(default=1)),
                ("describing", models.FloatField(default=0)),
                ("describing_low", models.FloatField(default=0)),
                ("describing_high", models.FloatField(default=1)),
                ("guesses", models.PositiveIntegerField(default=0)),
                ("guesses_right", models.PositiveIntegerField(default=0)),
                ("clue_guesses", models.PositiveIntegerField(default=0)),
                ("clue_guesses_right", models.PositiveIntegerField(default=0)),
                ("stranger_guesses", models.PositiveIntegerField(default=0)),
            ],
            options={
                "verbose_name_plural": "reliabilities",
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.CharField(max_length=200)),
                ("imported", models.BooleanField(default=False)),
                ("clue", models.TextField(blank=True)),
                ("clue_at", models.DateTimeField(null=True)),
                ("max_story_words", models.PositiveIntegerField(null=True)),
                (
                    "lapse",
                    models.CharField(
                        blank=True,
                        choices=[("skipped", "Skipped"), ("abandoned", "Abandoned")],
                        max_length=9,
                    ),
                ),
                (
                    "recheck",
                    models.CharField(
                        blank=True,
                        choices=[("sample", "Sample"), ("spot", "Spot"), ("suspect", "Suspect")],
                        max_length=7,
                    ),
                ),
                ("right", models.PositiveSmallIntegerField(default=0)),
                ("wrong", models.PositiveSmallIntegerField(default=0)),
                ("held", models.BooleanField(default=False)),
                (
                    "doubt",
                    models.CharField(
                        blank=True,
                        choices=[("unchecked", "Unchecked"), ("suspect", "Suspect")],
                        max_length=9,
                    ),
                ),
                ("solved_once", models.BooleanField(default=False)),
                ("rank", models.IntegerField(default=stories.models.random_rank)),
                ("answer", models.CharField(blank=True, max_length=200)),
                ("is_check", models.BooleanField(default=False)),
                ("story_hidden", models.BooleanField(default=False)),
                (
                    "describer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="described",
                        to="game.player",
                    ),
                ),
                (
                    "guesser",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="game.player",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="stories.story",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="crowd.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RefusedClue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("reason", models.CharField(max_length=20)),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refused_clues",
                        to="game.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("dealt_at", models.DateTimeField(auto_now_add=True)),
                (
                    "story",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="stories.story",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="round",
            name="deal",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="game.table",
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="table",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="rounds",
                to="game.table",
            ),
        ),
        migrations.AddField(
            model_name="player",
            name="table",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="game.table",
            ),
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("offensive", "It is offensive"),
                            ("personal", "It is about real people"),
                            ("nonsense", "It makes no sense"),
                        ],
                        max_length=9,
                    ),
                ),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="game.player",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="stories.story",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("story", "player"), name="one_report_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="HiddenGuess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("correct", models.BooleanField()),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "guesser",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="game.player",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="hidden_guesses",
                        to="game.round",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "hidden guesses",
                "constraints": [
                    models.UniqueConstraint(fields=("round", "guesser"), name="one_hidden_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Guess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("correct", models.BooleanField()),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("replay", "Replay"),
                            ("recheck", "Recheck"),
                            ("check", "Check"),
                        ],
                        max_length=7,
                    ),
                ),
                ("made_at", models.DateTimeField()),
                ("void", models.BooleanField(default=False)),
                (
                    "guesser",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="guesses",
                        to="game.player",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="guesses",
                        to="game.round",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "guesses",
                "constraints": [
                    models.UniqueConstraint(fields=("round", "guesser"), name="one_guess_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="game.player",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="stories.story",
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="game.table",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("player", "story"), name="story_seen_once")
                ],
            },
        ),
        migrations.AddField(
            model_name="round",
            name="stored",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Q(
                    models.Q(("clue", ""), _negated=True),
                    ("held", False),
                    models.Q(
                        ("right", models.F("wrong")),
                        models.Q(
                            models.Q(("recheck", ""), _negated=True),
                            (
                                "right__lt",
                                django.db.models.expressions.CombinedExpression(
                                    models.Value(2), "-", models.F("wrong")
                                ),
                            ),
                        ),
                        _connector="OR",
                    ),
                    ("table", None),
                ),
                output_field=models.BooleanField(),
            ),
        ),
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                condition=models.Q(("stored", True)),
                fields=["study", "imported", "rank"],
                name="stored_clues",
            ),
        ),
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                condition=models.Q(("imported", False), ("stored", True)),
                fields=["study"],
                name="backlog",
            ),
        ),
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                condition=models.Q(("right__gte", 2)),
                fields=["study", "rank"],
                name="known_answers",
            ),
        ),
        migrations.AddIndex(
            model_name="round",
            index=models.Index(
                condition=models.Q(("solved_once", True)), fields=["study"], name="solved_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(("clue", ""), ("lapse", ""), _connector="OR"),
                name="clue_or_lapse",
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(("guesser", models.F("describer")), _negated=True),
                name="no_own_clue",
            ),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["study", "phase"], name="players_by_phase"),
        ),
        migrations.AddConstraint(
            model_name="player",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("phase", "playing"), ("story__isnull", False), ("table__isnull", False)
                    ),
                    models.Q(
                        models.Q(("phase", "playing"), _negated=True),
                        ("partner", None),
                        ("story", None),
                        ("table", None),
                    ),
                    _connector="OR",
                ),
                name="only_playing_players_sit",
            ),
        ),
    ]
