import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_attempts_settings_and_reports"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="batch",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Stories in one step; fewer need less memory. If empty, the model's own choice.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(10000),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="epochs",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Passes over the data. If empty, the size of the data decides.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1000),
                ],
            ),
        ),
    ]
