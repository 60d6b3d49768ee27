"""The People tab, and what an admin does about one person."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from crowd.models import Assignment, Enquiry, Participant, Study, new_code
from crowd.models.fields import MoneyInput
from webapp.console import actions, lists, sheets
from webapp.console.dialogs import ask, page_of, posted, show, url_of

ENQUIRIES_ON_THE_TAB = 3


class AwardForm(forms.Form):
    amount = MoneyInput()
    ref = forms.SlugField(max_length=40, initial=new_code, widget=forms.HiddenInput)

    def clean_amount(self) -> int:
        if not self.cleaned_data["amount"]:
            raise forms.ValidationError("Give an amount above zero.")
        return self.cleaned_data["amount"]


class AnswerForm(forms.Form):
    answer = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 6}))
    extra_pay = MoneyInput(required=False, help_text="Optional. The next payout pays it.")


def people(request: HttpRequest, study: Study) -> HttpResponse:
    everyone = study.participants.prefetch_related("assignments").order_by("-pk")
    chosen = lists.PeopleFilter(request.GET, everyone, request=request)
    found = chosen.qs if chosen.is_valid() else everyone.none()
    waiting = lists.enquiries_by_urgency().filter(participant__study=study, answered_at=None)
    return show(
        request,
        "people",
        study,
        form=chosen.form,
        page=page_of(request, found),
        enquiries=waiting[:ENQUIRIES_ON_THE_TAB],
        waiting=waiting.count,
    )


def enquiries(request: HttpRequest, study: Study) -> HttpResponse:
    own = lists.enquiries_by_urgency().filter(participant__study=study)
    return show(request, "enquiries", study, page=page_of(request, own))


def consents_csv(request: HttpRequest, study: Study) -> HttpResponseBase:
    return sheets.consent_sheet(request, study)


def answer(request: HttpRequest, enquiry: Enquiry) -> HttpResponse:
    study = enquiry.participant.study
    form = AnswerForm(posted(request))
    form.fields["extra_pay"].label = f"Extra pay, in {study.currency}"
    if not study.is_recruited:
        del form.fields["extra_pay"]
    return ask(
        request,
        study,
        title=f"Answer {enquiry.participant}",
        text=[f"{enquiry.get_kind_display()}:", enquiry.text],
        form=form,
        button="Send answer",
        do=partial(actions.answer, request, enquiry),
        done="The answer is on their help page.",
        back=url_of("study_enquiries", study.pk),
    )


def award(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    form = AwardForm(posted(request))
    form.fields["amount"].label = f"Amount, in {assignment.terms.currency}"
    return _ask_about(
        request,
        assignment.participant,
        title=f"Extra pay for {assignment.participant}",
        text=["It cannot be taken back. The next payout pays it."],
        form=form,
        button="Add extra pay",
        do=partial(actions.award, request, assignment),
        done="The extra pay is added.",
    )


def recruiter_id(request: HttpRequest, person: Participant) -> HttpResponse:
    context = {"id": actions.read_recruiter_id(request, person)}
    return render(request, "console/recruiter_id.html", context)


def withdraw(request: HttpRequest, person: Participant) -> HttpResponse:
    return _ask_about(
        request,
        person,
        title=f"Withdraw {person}?",
        text=[
            "Their work ends now, and their stories and clues leave play and all later releases. "
            "They keep their pay. This cannot be undone.",
            "Releases that are already made do not change. Their page lists those.",
        ],
        button="Withdraw",
        do=partial(actions.withdraw, request, person),
        done=f"{person} is withdrawn.",
    )


def erase(request: HttpRequest, person: Participant) -> HttpResponse:
    return _ask_about(
        request,
        person,
        title=f"Erase the recruiter's id of {person}?",
        text=[
            "The id and the text of their enquiries are erased for good, as soon as they are paid "
            "and answered. After that they can get no more pay. Their work stays."
        ],
        button="Erase id",
        do=partial(actions.erase_id, request, person),
        done="The id is erased as soon as nothing is outstanding.",
    )


def _ask_about(request: HttpRequest, person: Participant, **question: Any) -> HttpResponse:
    return ask(request, person.study, back=url_of("participant_change", person.pk), **question)
