import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
        ("game", "0001_initial"),
        ("stories", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "story",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="stories.story",
                    ),
                ),
                ("phrases", models.BinaryField()),
                ("screened", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ScreenedClue",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="game.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[("keep", "Keep"), ("exclude", "Exclude")], max_length=7
                    ),
                ),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                ("undone_at", models.DateTimeField(null=True)),
                ("changes", models.JSONField(default=dict)),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Case",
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
                            ("unflagged", "Unflagged"),
                            ("open", "Open"),
                            ("kept", "Kept"),
                            ("excluded", "Excluded"),
                        ],
                        default="unflagged",
                        max_length=9,
                    ),
                ),
                ("severity", models.FloatField(default=0)),
                (
                    "reason",
                    models.TextField(
                        blank=True, help_text="For an exclusion. The worker may be shown it."
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(default=0, help_text="Goes up with every change."),
                ),
                (
                    "participant",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="crowd.participant",
                    ),
                ),
                (
                    "story",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="stories.story"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="crowd.study",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="review.decision",
                    ),
                ),
            ],
            options={
                "ordering": ["-severity", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Finding",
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
                            ("personal_data", "Personal data"),
                            ("slur", "Slur"),
                            ("offensive", "Offensive"),
                            ("copy", "Copy?"),
                            ("pasted", "Pasted"),
                            ("machine_written", "Machine-written?"),
                            ("typing_record", "Typing record"),
                            ("clue", "Clue"),
                            ("report", "Report"),
                            ("unguessable", "Unguessable"),
                            ("excluded_writer", "Excluded writer"),
                            ("play", "Play"),
                            ("sample", "Sample"),
                        ],
                        max_length=20,
                    ),
                ),
                ("source", models.BigIntegerField(default=0)),
                ("weight", models.FloatField()),
                ("summary", models.TextField()),
                (
                    "holds",
                    models.BooleanField(
                        help_text="Whether it held the story from play and releases."
                    ),
                ),
                ("found_at", models.DateTimeField(auto_now_add=True)),
                (
                    "case",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="review.case",
                    ),
                ),
            ],
            options={
                "ordering": ["-weight", "pk"],
            },
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["state", "-severity", "id"], name="worst_first"),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                fields=["study", "state", "-severity", "id"], name="worst_in_a_study"
            ),
        ),
        migrations.AddConstraint(
            model_name="case",
            constraint=models.CheckConstraint(
                condition=models.Q(("story", None), ("participant", None), _connector="XOR"),
                name="case_has_one_subject",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["kind", "source"], name="findings_by_source"),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(
                fields=("case", "kind", "source"), name="found_once"
            ),
        ),
    ]
