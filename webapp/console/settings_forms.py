from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminRadioSelectWidget

from crowd.models import Origin, Source, Study
from crowd.money.budget import lock_budget
from crowd.services import study_faults

NEW_STUDY = ["title", "slug", "contact", "recruiter", "budget", "currency", "target_stories"]
GROUPS = {
    "Study": ["title", "slug", "origin", "contact"],
    "Recruiter and budget": [
        *("recruiter", "workspace", "currency", "budget", "budget_currency", "exchange_rate"),
        *("fee_percent", "tax_percent", "second_approval_above"),
    ],
    "Rates": [
        *("hourly_pay", "hourly_floor", "bonus", "hard_bonus"),
        *("intro_minutes", "writing_minutes", "playing_minutes", "wait_seconds"),
    ],
    "Consent and instructions": [
        *("consent_text", "writing_instructions", "playing_instructions", "debrief"),
        *("qualification", "answer_days", "retention_days"),
    ],
    "Writing": ["target_stories", "stories_per_writer", "min_words", "max_words"],
    "Game": [
        *("expressions_per_story", "max_story_words", "stories_per_game", "skips_per_game"),
        "pairings_per_pair",
    ],
    "Waiting": [
        *("lobby_seconds", "patience_seconds", "wait_share"),
        *("turn_seconds", "absence_seconds", "backlog_limit"),
    ],
    "Quality checks": ["recheck_share", "check_share", "hidden_share", "screen_players"],
}
MONEY_SETTINGS = [*GROUPS["Recruiter and budget"], *GROUPS["Rates"]]


def defaults_from(given: dict[str, Any]) -> dict[str, Any]:
    """What a new study need not be asked, since it follows from its other settings."""
    rehearses = given.get("recruiter") == Source.STAND_IN
    return {
        "origin": Origin.BOT if rehearses else Origin.HUMAN,
        "budget_currency": given.get("currency", Study().currency),
    }


class SettingsForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and "recruiter" in self.fields:
            unfit = Source.PROLIFIC if self.instance.origin == Origin.BOT else Source.STAND_IN
            fitting = [choice for choice in Source.choices if choice[0] != unfit]
            self.fields["recruiter"].choices = fitting  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        for field, value in self.cleaned_data.items():
            if isinstance(value, str):  # a browser's line ends would count as a new consent text
                self.cleaned_data[field] = value.replace("\r\n", "\n")

    def _post_clean(self) -> None:
        """Only here does the instance have the new settings."""
        super()._post_clean()  # type: ignore[misc]
        if self.errors:
            return
        if self.instance.pk:
            lock_budget(self.instance.pk)  # until it is saved, so that what is checked stays true
        for field, fault in study_faults(self.instance).items():
            self.add_error(field if field in self.fields else None, fault)


class NewStudyForm(SettingsForm):
    class Meta:
        widgets = {"recruiter": UnfoldAdminRadioSelectWidget}
        help_texts = {
            "recruiter": "A study with the stand-in moves no money, and its data is labelled "
            "synthetic for good. For real people, make another study.",
            "budget": "A hard cap on pay, fees and tax together. An open link needs none.",
            "currency": "Prolific pays only in GBP or USD. Under Settings, the budget can get "
            "a currency of its own.",
        }

    def clean(self) -> None:
        vars(self.instance).update(defaults_from(self.cleaned_data))
        super().clean()
