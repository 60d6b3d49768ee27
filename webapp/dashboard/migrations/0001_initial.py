import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import crowd.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PilotLimits",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="crowd.study",
                    ),
                ),
                (
                    "full_stories",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                        verbose_name="stories in the full study",
                    ),
                ),
                (
                    "most_cost",
                    crowd.models.fields.MoneyField(
                        blank=True, null=True, verbose_name="highest cost of the full study"
                    ),
                ),
                (
                    "least_hourly_pay",
                    crowd.models.fields.MoneyField(
                        blank=True, null=True, verbose_name="lowest median hourly pay"
                    ),
                ),
                (
                    "least_accuracy",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="lowest share of strangers' guesses right, in %",
                    ),
                ),
                (
                    "most_hidden_accuracy",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="highest share right without the story, in %",
                    ),
                ),
                (
                    "most_drop_out",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="highest share of people who do not finish, in %",
                    ),
                ),
                (
                    "most_waiting",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="highest share of players' time spent waiting, in %",
                    ),
                ),
                ("set_at", models.DateTimeField(auto_now=True)),
                (
                    "people_before",
                    models.PositiveIntegerField(
                        default=0,
                        editable=False,
                        help_text="How many had started when the limits last changed.",
                    ),
                ),
            ],
            options={
                "verbose_name": "pilot limits",
                "verbose_name_plural": "pilot limits",
            },
        ),
    ]
