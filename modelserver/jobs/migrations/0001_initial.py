import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import modelserver.jobs.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("releases", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        choices=modelserver.jobs.models.model_choices,
                        default="library",
                        max_length=20,
                    ),
                ),
                (
                    "epochs",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Passes over the data. If empty, training stops when validation stops improving.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=9,
                    ),
                ),
                ("heard_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1.")),
                ("log", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                (
                    "accuracy",
                    models.FloatField(help_text="On the release's test split.", null=True),
                ),
                (
                    "results",
                    models.JSONField(
                        default=dict, help_text="What `train` and `evaluate` reported."
                    ),
                ),
                ("run", models.FileField(blank=True, upload_to="runs")),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="releases.release",
                    ),
                ),
            ],
            options={
                "verbose_name": "training job",
                "ordering": ["-pk"],
            },
        ),
    ]
