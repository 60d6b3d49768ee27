from typing import Any

import django.core.validators
from django.db import migrations, models

import modelserver.jobs.models


def describe_earlier_jobs(apps: Any, schema_editor: object) -> None:
    jobs, releases = apps.get_model("jobs", "Job"), apps.get_model("releases", "Release")
    checksum = releases.objects.filter(pk=models.OuterRef("release")).values("sha256")
    jobs.objects.update(encoder="none", release_sha256=models.Subquery(checksum))


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
        ("releases", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="attempt",
            field=models.PositiveIntegerField(
                default=0, help_text="How often a worker has taken it."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="card",
            field=models.TextField(blank=True, verbose_name="model card"),
        ),
        migrations.AddField(
            model_name="job",
            name="checkpoint",
            field=models.FileField(blank=True, upload_to="checkpoints"),
        ),
        migrations.AddField(
            model_name="job",
            name="code_version",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="job",
            name="encoder",
            field=models.CharField(
                blank=True,
                choices=modelserver.jobs.models.encoder_choices,
                help_text="If empty, the default of the worker that starts the job.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="may_have_leftovers",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="job",
            name="pretrain",
            field=models.ManyToManyField(
                blank=True,
                help_text="Other releases, whose training splits are read first.",
                related_name="pretrained_jobs",
                to="releases.release",
                verbose_name="pretrain on",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="release_sha256",
            field=models.CharField(
                blank=True, max_length=64, verbose_name="SHA-256 of the release"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="report_data",
            field=models.FileField(blank=True, upload_to="reports"),
        ),
        migrations.AddField(
            model_name="job",
            name="report_page",
            field=models.FileField(blank=True, upload_to="reports"),
        ),
        migrations.AddField(
            model_name="job",
            name="run_sha256",
            field=models.CharField(blank=True, max_length=64, verbose_name="SHA-256 of the run"),
        ),
        migrations.AddField(
            model_name="job",
            name="setbacks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="share",
            field=models.FloatField(
                default=1.0,
                help_text="The share of the training stories to use, from 0.01 to 1.",
                validators=[
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(1),
                ],
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="thorough",
            field=models.BooleanField(
                default=False,
                help_text="The report also trains the ablations, the baseline networks and smaller shares of the data, which takes many times as long.",
                verbose_name="thorough report",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="without",
            field=models.JSONField(blank=True, default=list, help_text="The parts to leave out."),
        ),
        migrations.AlterField(
            model_name="job",
            name="seed",
            field=models.PositiveIntegerField(
                default=0, validators=[django.core.validators.MaxValueValidator(2147483647)]
            ),
        ),
        migrations.RunPython(describe_earlier_jobs, migrations.RunPython.noop),
    ]
