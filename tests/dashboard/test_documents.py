import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.urls import reverse
from django.utils.html import escape

from crowd.models import Participant
from releases.services import make_release
from tests.dashboard.synthetic import synthetic_study
from tests.dashboard.test_dashboard import api, page
from tests.support.paid import Lab, Worker
from tests.support.world import change, make_study
from webapp.dashboard.inventory import inventory

pytestmark = pytest.mark.django_db


def test_limits_are_set_beforehand_and_logged(admin_client):
    study = make_study(recruiter="external")
    url, limits = reverse("pilot-report", args=[study.pk]), {"most_cost": "140000.50"}
    assert "less than or equal to 100" in admin_client.post(url, {"most_waiting": 101}).text
    assert "before anyone had started" in admin_client.post(url, limits, follow=True).text
    saved = api(admin_client, study, "pilot-limits").json()
    assert saved["most_cost"] == 14_000_050
    Participant.objects.create(study=study, consent_version=1)
    admin_client.post(url, limits)
    assert api(admin_client, study, "pilot-limits").json() == saved
    assert LogEntry.objects.get().change_message == "Pilot limits: most_cost None → 14000050."
    text = admin_client.post(url, limits | {"most_waiting": 10}, follow=True).text
    assert "after 1 person had started" in text
    assert "Not clear yet" in text


def test_a_verdict_needs_the_whole_interval(admin_client):
    study = synthetic_study(writers=40, players=40)

    def verdict(**limits):
        url = f"/api/studies/{study.pk}/pilot-limits/"
        assert admin_client.patch(url, limits, "application/json").status_code == 200
        return api(admin_client, study, "pilot-report").json()["verdict"]

    cost = api(admin_client, study, "forecast", stories=40_000).json()["cost"]
    assert verdict(full_stories=40_000) is None
    assert verdict(most_cost=cost["low"] - 1) == "no-go"
    assert verdict(most_cost=cost["value"]) == "unclear"
    assert verdict(most_cost=cost["high"], least_hourly_pay=900, least_accuracy=50) == "go"
    assert verdict(most_drop_out=40, most_waiting=15, most_hidden_accuracy=70) == "go"
    assert verdict(least_accuracy=100) == "no-go"


def test_the_report_lists_what_changed_between_protocols(admin_client):
    study = synthetic_study(writers=3, players=3)
    change(study, max_story_words=9)
    change(study, max_story_words=3, hourly_pay=1200, debrief="Thanks")
    first, last = api(admin_client, study, "pilot-report").json()["protocols"]
    assert (first["people"], first["settings"]["max story words"]) == (6, "2")
    assert last["settings"] == {
        "max story words": "3",
        "hourly pay": "12.00",
        "debrief": "reworded",
    }


def test_the_pack_has_what_a_worker_is_shown(admin_client):
    lab = Lab(retention_days=45, consent_text="<i>Ours</i>", writing_instructions="Write well.")
    worker = Worker(lab, lab.post("write"))
    change(lab.study, hourly_pay=1500)
    shown, pack = worker.open(worker.link).page.text, api(admin_client, lab.study, "ethics-pack")
    _, as_posted = pack.json()["roles"][0]["offers_html"]
    printed = page(admin_client, lab.study, "ethics-pack").text
    paragraphs = map(escape, pack.json()["consent"].split("\n\n"))
    for words in (as_posted, pack.json()["declaration"], *paragraphs):
        assert words in shown
        assert words in printed
    for words in ("Write well.", "the loyal customer", "Erased 45 days after", "€15.00 an hour"):
        assert words in printed


def test_the_inventory_lists_every_table_that_leads_to_a_participant():
    personal, tables = {Participant}, apps.get_models()
    for _ in tables:
        personal |= {
            table
            for table in tables
            for field in (*table._meta.fields, *table._meta.many_to_many)
            if field.related_model in personal
        }
    listed = {table for row in inventory(make_study(recruiter="external")) for table in row.tables}
    assert personal - set(map(apps.get_model, listed)) == set()
    assert len(personal) > 15


def test_the_card_has_pay_and_versions_and_only_new_work_makes_a_release(files):
    lab = Lab()
    posting = lab.post("write")
    Worker(lab, posting).enter().write()
    release = make_release(study=lab.study)
    assert "protocol version 1 and consent version 1." in release.card
    assert "| Writers | 1 | too few to publish |" in release.card
    assert "median" not in release.contents["collection"]["pay"][0]
    change(lab.study, consent_text="New words")
    assert make_release(study=lab.study) == release

    for _ in range(9):
        Worker(lab, posting).enter().write()
    lab.study.assignments.update(seconds=720)
    lab.study.assignments.filter(protocol_version=1).update(seconds=1440)
    card = make_release(study=lab.study).card
    assert "protocol versions 1, 2 and consent versions 1, 2." in card
    assert "| Writers | 10 | €12.00 | €6.00 |" in card
    assert "Recruited through: Another site" in card
