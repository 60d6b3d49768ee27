"""Every address of running a study, for every kind of visitor."""

import re

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from crowd.enquiries import send_enquiry
from crowd.models import Enquiry, Participant, Payment, Study
from tests.console.office import Staff, log, writer
from tests.support.paid import Lab
from webapp.urls import api
from webapp.work import trials

API = "study protocol posting payout payment entry participant assignment enquiry"
# All else is for admins only, and so is every request that could change something.
REVIEWERS_READ = {
    *("admin:crowd_study_changelist", "admin:crowd_study_change", "admin:crowd_study_people"),
    *("admin:crowd_participant_changelist", "admin:crowd_participant_change"),
    *("study-list", "study-detail", "participant-list", "participant-detail"),
}


@pytest.fixture
def worker():
    lab = Lab(budget=123_456)
    worker = writer(lab, lab.post("write"))
    send_enquiry(participant=worker.assignment.participant, kind="problem", text="My enquiry")
    lab.confirm()
    return worker


def addresses(worker):
    own, payment = worker.assignment, Payment.objects.get()
    subjects = [own, own.study, own.participant, own.posting, payment, payment.payout]
    subjects += [Enquiry.objects.get(), own.entries.first(), own.study.protocols.first()]
    keys = {subject._meta.model_name: subject.pk for subject in subjects}
    for model in (Study, Participant):
        for route in admin.site.get_model_admin(model).get_urls():
            if route.name and not route.name.endswith(("_add", "_delete")):
                args = [keys[route.name.split("_")[1]]] * len(route.pattern.converters)
                yield f"admin:{route.name}", reverse(f"admin:{route.name}", args=args)
    keys["participant"] = own.participant.pseudonym
    for route in api.urls:
        if (noun := route.name.split("-")[0]) in API.split():
            yield route.name, reverse(route.name, args=[keys[noun]] * route.pattern.regex.groups)


@pytest.mark.parametrize("role", ["reviewer", "researcher", None])
def test_others_change_nothing_and_see_no_id_code_enquiry_or_money(worker, role):
    client = Staff(role).client if role else Client()
    code = worker.assignment.participant.completion_code
    secret = re.compile(rf"{worker.id}|{code}|My enquiry|€|1,?234\.?56|{worker.posting.key}")
    opened = set()
    for name, address in [*addresses(worker), ("add", reverse("admin:crowd_study_add"))]:
        read, written = client.get(address), client.post(address)
        if read.status_code == 200:
            opened.add(name)
        assert not secret.search(read.text + written.text), address
        if role is None and not address.startswith("/api/"):
            assert read.url.startswith("/console/login/"), address
            assert written.url.startswith("/console/login/"), address
        elif name not in opened or not name.endswith("changelist"):  # whose POST only lists
            assert written.status_code in (401, 403, 405), address
            assert read.status_code in (200, 401, 403, 405), address
    assert opened == (REVIEWERS_READ if role == "reviewer" else set())
    assert log() == []


def test_an_admin_reaches_all_and_an_id_never_unlogged(worker, ada, monkeypatch):
    monkeypatch.setattr(trials, "start_trial", lambda study, url: study)  # there is no server
    holding_ids = set()
    for name, address in addresses(worker):
        before = len(log())
        page = ada.client.get(address, {"study": worker.lab.study.slug} if "-" in name else {})
        assert page.status_code in (200, 302, 405) or name == "study-rehearsal", address
        if worker.id.encode() in page.getvalue():
            holding_ids.add(name)
            assert len(log()) == before + 1
    assert holding_ids == {
        *("admin:crowd_payout_csv", "admin:crowd_participant_recruiter_id"),
        *("payout-csv", "participant-recruiter-id"),
    }
    for _, address in addresses(worker):
        assert ada.client.post(address).status_code not in (401, 403, 404) or "change/" in address
    assert worker.id not in "".join(log())


@pytest.mark.parametrize(
    ("model", "lookup"), [("participant", "recruiter_id__startswith"), ("study", "budget__gt")]
)
def test_a_filter_in_the_address_gives_nothing_away(worker, model, lookup):
    listing = reverse(f"admin:crowd_{model}_changelist")
    assert Staff("reviewer").client.get(listing, {lookup: "1"}).status_code == 400
