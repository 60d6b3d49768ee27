import django.db.models.deletion
from django.db import migrations, models

import stories.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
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
                ("stories", models.IntegerField(default=0)),
                ("verified", models.IntegerField(default=0)),
                ("undecided", models.IntegerField(default=0)),
                ("unread", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Story",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.CharField(max_length=200, verbose_name="id in releases")),
                ("text", models.TextField()),
                ("names", models.JSONField()),
                ("group", models.CharField(max_length=200)),
                (
                    "split",
                    models.CharField(
                        choices=[
                            ("train", "Train"),
                            ("validation", "Validation"),
                            ("test", "Test"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("reported", "Held"),
                            ("excluded", "Excluded"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="active",
                        max_length=9,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("priority", models.PositiveSmallIntegerField(default=0, null=True)),
                ("rounds_dealt", models.PositiveIntegerField(default=0)),
                (
                    "verified",
                    models.PositiveIntegerField(default=0, verbose_name="verified expressions"),
                ),
                ("undecided", models.PositiveIntegerField(default=0)),
                ("rank", models.IntegerField(default=stories.models.random_rank)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="stories",
                        to="crowd.study",
                    ),
                ),
                (
                    "writer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="stories",
                        to="crowd.participant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stories",
            },
        ),
        migrations.CreateModel(
            name="SimilarityKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField(db_index=True)),
                (
                    "story",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="similarity_keys",
                        to="stories.story",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("names", models.JSONField()),
                ("text", models.TextField(blank=True)),
                ("typing", models.JSONField(blank=True, default=dict)),
                ("repeats_refused", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("held_until", models.DateTimeField(db_index=True)),
                (
                    "writer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="drafts",
                        to="crowd.participant",
                    ),
                ),
                (
                    "story",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="stories.story",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="story",
            index=models.Index(
                fields=["study", "status", "priority", "rounds_dealt", "rank"], name="story_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="story",
            index=models.Index(fields=["study", "split"], name="stories_by_split"),
        ),
        migrations.AddConstraint(
            model_name="story",
            constraint=models.UniqueConstraint(
                fields=("study", "public_id"), name="story_id_once_a_study"
            ),
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(
                condition=models.Q(("story", None)),
                fields=("writer",),
                name="one_open_draft_a_writer",
            ),
        ),
    ]
