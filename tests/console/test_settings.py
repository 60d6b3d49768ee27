from django.urls import reverse

from crowd.models import Study
from tests.console.office import log, url, writer
from tests.support.paid import Lab
from tests.support.world import make_study
from webapp.console.settings_forms import GROUPS

NEW = {
    "title": "Pilot",
    "slug": "pilot",
    "contact": "The lab",
    "budget": "500.50",
    "currency": "GBP",
    "target_stories": 40,
}


def create(staff, recruiter):
    fields = NEW | {"recruiter": recruiter}
    return staff.client.post(reverse("admin:crowd_study_add"), fields, follow=True)


def save(staff, study, **changes):
    form = staff.client.get(url("study_change", study)).context["adminform"].form
    fields = {field.name: field.value() for field in form if field.value() is not None}
    return staff.client.post(url("study_change", study), fields | changes)


def test_the_groups_hold_every_editable_field_once():
    editable = [field.name for field in Study._meta.fields if field.editable and field.name != "id"]
    assert sorted(field for group in GROUPS.values() for field in group) == sorted(editable)


def test_a_new_rehearsal_is_labelled_and_ready_at_once(ada):
    assert "Ready to recruit" in create(ada, "stand_in").text
    assert "already exists" in create(ada, "stand_in").text
    study = Study.objects.get()
    assert (study.origin, study.cap, study.budget_currency) == ("bot", 50_050, "GBP")
    assert 'value="prolific"' not in ada.read("study_change", study)
    assert log() == ["Created: protocol 1."]


def test_a_new_open_study_shows_its_links(ada):
    page = create(ada, "open").text
    study = Study.objects.get(origin="human")
    link = f"http://testserver/s/{study.link_key}/write/"
    assert link in page
    assert ada.get(f"studies/{study.pk}/recruiting")["links"]["write"] == link


def test_faults_are_shown_at_their_fields(ada):
    lab = Lab()
    writer(lab, lab.post("write"))
    for change, field in [
        ({"budget": "1"}, "budget"),
        ({"budget_currency": "GBP"}, "exchange_rate"),
        ({"recruiter": "open"}, "recruiter"),
        ({"min_words": 300}, "__all__"),
    ]:
        assert list(save(ada, lab.study, **change).context["adminform"].form.errors) == [field]
        errors = ada.post(f"studies/{lab.study.pk}", 400, "patch", **change)
        assert list(errors) == [field.replace("__all__", "non_field_errors")]
    assert log() == []


def test_the_history_says_what_changed_and_who_worked_under_it(ada):
    lab = Lab()
    writer(lab, lab.post("write"))
    for _ in range(2):
        assert save(ada, lab.study, hourly_pay="13", origin="bot").status_code == 302
    assert log() == ["Changed hourly_pay: protocol 2."]
    assert "Hourly pay: from 12.00 to <strong>13.00" in ada.read("study_protocols", lab.study)
    second, first = ada.get("protocols", study=lab.study.slug)["results"]
    assert second["changes"] == [{"setting": "hourly_pay", "before": "1200", "after": "1300"}]
    assert (first["assignments"], second["assignments"], first["changes"]) == (1, 0, [])


def test_a_browsers_line_ends_ask_nobody_to_consent_again(ada):
    study = make_study()
    save(ada, study, consent_text=study.consent_text.replace("\n", "\r\n"))
    assert (Study.objects.get().protocol_version, log()) == (1, [])


def test_a_study_through_the_api(ada):
    made = ada.post("studies", 201, **NEW | {"budget": 900, "recruiter": "stand_in"})
    assert (made["origin"], made["budget"], made["budget_currency"]) == ("bot", 900, "GBP")
    path = f"studies/{made['id']}"
    assert ada.post(path, 400, "patch", origin="human") == {"origin": ["It cannot change."]}
    assert "exchange_rate" in ada.post(path, 400, "patch", exchange_rate="0.001")
    assert ada.post(path, method="patch", bonus=3)["protocol_version"] == 2
    assert ada.post(f"{path}/status", status="paused")["status"] == "paused"
    assert log() == ["Created: protocol 1.", "Changed bonus: protocol 2.", "Now paused."]


def test_closing_asks_first_and_a_second_click_does_nothing(ada):
    lab = Lab()
    lab.post("write")
    assert "Resume study" in ada.press("study_pause", lab.study)
    assert "Pause study" in ada.press("study_resume", lab.study)
    assert "whole base pay" in ada.read("study_close", lab.study)
    assert lab.study.postings.get().state == "active"
    for _ in range(2):
        assert "Reopen study" in ada.press("study_close", lab.study)
    assert lab.study.postings.get().state == "closed"
    assert log() == ["Now paused.", "Now open.", "Now closed."]


def test_a_rate_of_pay_has_a_limit_that_the_form_names(ada):
    create(ada, "stand_in")
    page = save(ada, Study.objects.get(), hourly_pay="1000.01", bonus="100.01").text
    assert "The most is 1,000.00." in page
    assert "The most is 100.00." in page
