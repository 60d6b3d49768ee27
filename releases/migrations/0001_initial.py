import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField()),
                ("stories", models.PositiveIntegerField()),
                ("expressions", models.PositiveIntegerField()),
                (
                    "contents",
                    models.JSONField(
                        help_text="Counts, settings and a checksum for each data file."
                    ),
                ),
                ("card", models.TextField(verbose_name="data card")),
                ("archive", models.FileField(max_length=200, upload_to="releases")),
                ("sha256", models.CharField(max_length=64, verbose_name="SHA-256 of the archive")),
                (
                    "contributors",
                    models.ManyToManyField(
                        editable=False, related_name="releases", to="crowd.participant"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="crowd.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("study", "version"), name="release_once")
                ],
            },
        ),
    ]
