"""The Recruit tab."""

from functools import partial

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from crowd.models import Posting, Role, Study
from crowd.money.amounts import money
from crowd.money.budget import free_money
from webapp.console import actions, figures
from webapp.console.dialogs import CostForm, ask, posted, reporting, show, url_of

State = Posting.State


class PostingForm(forms.ModelForm):
    class Meta:
        labels = {"role": "For"}
        field_classes = {"completion_url": partial(forms.URLField, assume_scheme="https")}


def recruit(request: HttpRequest, study: Study) -> HttpResponse:
    if not study.is_recruited:
        return show(request, "recruit", study, links=figures.open_links(request, study))
    offers = figures.offers(study)
    newest = study.postings.order_by("-pk")
    postings = [
        {
            "posting": posting,
            "taken": figures.places_taken(posting),
            "cost": figures.cost_of(posting),
            "site": figures.recruiter_page(posting),
            "asks_first": actions.needs_cost_accepted(posting),
        }
        for posting in sorted(newest, key=lambda posting: posting.state == State.CLOSED)
    ]
    needs = dict.fromkeys(need for offer in offers for need in offer.unready)
    return show(request, "recruit", study, offers=offers, needs=needs, postings=postings)


def post(request: HttpRequest, study: Study) -> HttpResponse:
    fields = ["role", *actions.posting_fields(study)]
    role = request.GET.get("role", Role.WRITE)
    form = forms.modelform_factory(Posting, PostingForm, fields=fields)(
        posted(request), instance=Posting(study=study, role=role)
    )
    return ask(
        request,
        study,
        title="New posting",
        text=[
            "It starts as a draft, at the study's present pay. Nobody sees it until you publish."
        ],
        form=form,
        button="Create draft",
        do=lambda **_: actions.draft_posting(request, form.instance),
        done="The draft is ready to publish.",
        back=url_of("study_recruit", study.pk),
    )


def publish(request: HttpRequest, posting: Posting) -> HttpResponse:
    """Also resumes."""
    study, back = posting.study, url_of("study_recruit", posting.study_id)
    activate = partial(actions.set_posting_state, request, posting, State.ACTIVE)
    done = "The posting is active."
    if not actions.needs_cost_accepted(posting):
        if request.method == "POST":
            with reporting(request, done):
                activate()
        return redirect(back)
    cost = figures.cost_of(posting)
    return ask(
        request,
        study,
        title="Publish on Prolific?",
        text=[
            f"Real people will see it and be paid real money. Its {posting.places:,} places cost "
            f"at most {money(cost, study.currency)}, with waiting, bonuses, fees and tax.",
            "Those who leave early are paid for their part and replaced, which comes on top. "
            f"Recruiting stops before the budget's free {money(free_money(study), study.currency)} "
            "is used up.",
            "To add screeners, edit the draft on Prolific first.",
        ],
        form=CostForm(posted(request)),
        cost=cost,
        button="Publish on Prolific",
        do=activate,
        done=done,
        back=back,
    )


def pause(request: HttpRequest, posting: Posting) -> HttpResponse:
    with reporting(request, "The posting is paused. Those inside carry on."):
        actions.set_posting_state(request, posting, State.PAUSED)
    return redirect(url_of("study_recruit", posting.study_id))


def places(request: HttpRequest, posting: Posting) -> HttpResponse:
    each = money(figures.cost_of(posting) // posting.places, posting.terms.currency)
    form = forms.modelform_factory(Posting, fields=["places"], labels={"places": "Places in all"})
    return ask(
        request,
        posting.study,
        title=f"Places of posting {posting.pk}",
        text=[f"It has {posting.places:,} now. Each costs at most {each}, with fees and tax."],
        form=form(posted(request), initial={"places": posting.places}),
        button="Save places",
        do=partial(actions.set_places, request, posting),
        done="The places are saved.",
        back=url_of("study_recruit", posting.study_id),
    )


def close(request: HttpRequest, posting: Posting) -> HttpResponse:
    return ask(
        request,
        posting.study,
        title=f"Close posting {posting.pk}?",
        text=["It takes nobody new, and cannot open again. Those inside finish and are paid."],
        button="Close posting",
        do=partial(actions.set_posting_state, request, posting, State.CLOSED),
        done="The posting is closed.",
        back=url_of("study_recruit", posting.study_id),
    )
