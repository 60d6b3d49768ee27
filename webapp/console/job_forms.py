"""The form that starts training jobs. Each setting takes several values, and each makes a job."""

from typing import Any, cast

from django import forms
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldBooleanWidget

from modelserver.jobs.models import Job, ablation_choices, encoder_choices, model_choices
from modelserver.settings import DEFAULT_MODEL
from releases.models import Release

RELEASES = Release.objects.select_related("study")
NOTHING = "nothing"


class Numbers(forms.CharField):
    """Values for one of a job's fields, with commas or spaces between them."""

    def __init__(self, name: str, **options: Any) -> None:
        self.one = cast(Any, Job._meta.get_field(name))
        options.setdefault("help_text", self.one.help_text)
        super().__init__(required=False, max_length=500, **options)

    def clean(self, value: Any) -> list[float]:
        numbers = map(self.one.formfield().clean, super().clean(value).replace(",", " ").split())
        return [self.one.clean(number, None) for number in numbers]


def _boxes(choices: Any, **options: Any) -> forms.MultipleChoiceField:
    widget = UnfoldAdminCheckboxSelectMultipleWidget
    return forms.MultipleChoiceField(choices=choices, widget=widget, **options)


class StartJobsForm(forms.Form):
    release = forms.ModelChoiceField(RELEASES)
    model = _boxes(model_choices, initial=[DEFAULT_MODEL])
    encoder = _boxes(encoder_choices, required=False, help_text="If empty, the worker's default.")
    without = _boxes(
        [(NOTHING, "nothing: The whole model."), *ablation_choices()],
        label="Leave out",
        required=False,
        help_text="A job for each tick. With no tick, the whole model.",
    )
    seed = Numbers("seed", label="Seeds", initial="0", help_text="Such as 0, 1, 2.")
    share = Numbers("share", label="Shares", initial="1")
    epochs = Numbers("epochs")
    batch = Numbers("batch")
    pretrain = forms.TypedMultipleChoiceField(
        choices=lambda: [(release.pk, str(release)) for release in RELEASES.all()],
        coerce=lambda pk: RELEASES.get(pk=pk),
        label="Pretrain on",
        required=False,
        help_text=Job._meta.get_field("pretrain").help_text,
    )
    thorough = forms.BooleanField(
        label="Thorough report",
        required=False,
        widget=UnfoldBooleanWidget,
        help_text=Job._meta.get_field("thorough").help_text,
    )

    def clean_without(self) -> list[list[str]]:
        return [[] if part == NOTHING else [part] for part in self.cleaned_data["without"]]
