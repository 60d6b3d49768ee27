import pytest

from crowd.recruiters.prolific import api as client
from crowd.recruiters.prolific.api import Rejected
from tests.prolific.conftest import DRAFT, finish, publish
from webapp.standin import WORKSPACE_ID, Refusal


@pytest.mark.parametrize(("currency", "least"), [("GBP", 90), ("USD", 120), ("EUR", 90)])
def test_a_study_takes_its_workspaces_currency_and_minimum(api, currency, least):
    workspace = f"{WORKSPACE_ID}-{currency}"
    project = api.default_project(workspace)
    assert api.default_project(workspace) == project
    assert api.workspace(workspace).currency == currency
    assert api.create_study(**DRAFT | {"reward": least}, project=project).status == "UNPUBLISHED"
    with pytest.raises(Rejected, match=f"reward: The minimum is .* {currency}"):
        api.create_study(**DRAFT | {"reward": least - 1}, project=project)


def test_unknown_things_are_404(api):
    for call in (api.workspace, api.study, api.submission, api.pay_bonuses, api.cost):
        with pytest.raises(Rejected) as caught:
            call("unknown")
        assert caught.value.status == 404
    with pytest.raises(Rejected):
        list(api.submissions("unknown"))


@pytest.mark.parametrize(
    "wrong",
    [
        {"maximum_allowed_time": 25},
        {"name": ""},
        {"total_available_places": 0},
        {"external_study_url": "stories"},
        {"completion_codes": DRAFT["completion_codes"] * 2},
    ],
)
def test_a_bad_draft_names_its_field(api, wrong):
    with pytest.raises(Rejected, match=next(iter(wrong))):
        api.create_study(**DRAFT | wrong)


def test_after_publishing_only_places_change_and_they_only_grow(api):
    id = api.create_study(**DRAFT, maximum_allowed_time=26).id
    api.update_study(id, reward=200, total_available_places=5)
    api.transition_study(id, "PUBLISH")
    for name, value in [
        ("reward", 300),
        ("external_study_url", "http://127.0.0.1/"),
        ("total_available_places", 4),
    ]:
        with pytest.raises(Rejected, match=name):
            api.update_study(id, **{name: value})
    assert api.update_study(id, total_available_places=6).total_available_places == 6


def test_a_transition_survives_a_lost_answer_but_a_bad_one_is_refused(standin, api):
    id = api.create_study(**DRAFT).id
    with pytest.raises(Rejected, match="Cannot PAUSE"):
        api.transition_study(id, "PAUSE")
    steps = {"PUBLISH": "ACTIVE", "PAUSE": "PAUSED", "START": "ACTIVE", "STOP": "COMPLETED"}
    for action, status in steps.items():
        standin.next_call("transition_study", "lose")
        assert api.transition_study(id, action).status == status
    with pytest.raises(Rejected, match="Cannot START"):
        api.transition_study(id, "START")
    assert api.update_study(id, total_available_places=51).status == "ACTIVE"


def test_a_finished_study_ends_by_itself_until_it_gets_more_places(standin, api):
    study = publish(api, total_available_places=1)
    id = finish(standin, study)
    assert api.transition_study(study, "PAUSE").status == "AWAITING_REVIEW"
    api.approve(id)
    assert api.study(study).status == "COMPLETED"
    assert api.update_study(study, total_available_places=2).status == "ACTIVE"


def test_publishing_sets_money_aside(api):
    before = api.workspace(WORKSPACE_ID).available_balance
    publish(api)
    assert before - api.workspace(WORKSPACE_ID).available_balance == 50 * 210
    with pytest.raises(Rejected, match="insufficient funds"):
        publish(api, total_available_places=1_000_000)


def test_a_pause_admits_nobody_but_those_inside_may_finish(standin, api, study):
    id = standin.take(study)["submission_id"]
    api.transition_study(study, "PAUSE")
    with pytest.raises(Refusal, match="paused"):
        standin.take(study)
    standin.complete(id, "DONE")
    assert api.submission(id).status == "AWAITING_REVIEW"


def test_approval_before_the_redirect_lands_is_refused_and_later_pays_once(standin, api, study):
    id = standin.take(study)["submission_id"]
    with pytest.raises(Rejected, match="ACTIVE cannot be approved"):
        api.approve(id)
    standin.complete(id, "DONE")
    standin.next_call("approve", "lose")
    assert api.approve(id).status == api.approve(id).status == "APPROVED"
    assert standin.totals(study)["rewards"] == 150


@pytest.mark.parametrize(("end", "status"), [("return", "RETURNED"), ("time-out", "TIMED_OUT")])
def test_a_place_given_up_is_freed_and_cannot_be_approved(standin, api, http, end, status):
    study = publish(api, total_available_places=1)
    id = standin.take(study, "ann")["submission_id"]
    assert http.post(f"/studies/{study}/take").status_code == 409
    http.post(f"/submissions/{id}/{end}")
    assert api.submission(id).status == status
    with pytest.raises(Rejected, match="cannot be approved"):
        api.approve(id)
    with pytest.raises(Refusal, match="cannot be completed"):
        standin.complete(id, "AUTO")
    with pytest.raises(Refusal, match="already taken"):
        standin.take(study, "ann")
    assert http.post(f"/studies/{study}/take").status_code == 200


def test_a_submission_times_out_after_the_maximum_time(standin, api, study):
    id = standin.take(study)["submission_id"]
    standin.skip(25 * 60)
    assert api.submission(id).status == "ACTIVE"
    standin.skip(61)
    assert api.submission(id).status == "TIMED_OUT"


def test_an_earlier_study_can_rule_a_participant_out(standin, api, study):
    standin.take(study, "ann")
    blocklist = {"filter_id": "previous_studies_blocklist", "selected_values": [study]}
    later = publish(api, filters=[blocklist])
    with pytest.raises(Refusal, match="earlier study"):
        standin.take(later, "ann")
    assert standin.take(later, "bob")["participant_id"] == "bob"


def test_every_page_of_submissions_is_read(standin, api, study, http, monkeypatch):
    taken = [standin.take(study) for _ in range(45)]
    assert len(http.get(f"/api/v1/submissions/?study={study}").json()["results"]) == 20
    assert http.get(f"/api/v1/submissions/?study={study}&page=4").status_code == 404
    monkeypatch.setattr(client, "PAGE_SIZE", 20)
    assert [(each.id, each.participant_id, each.study_id) for each in api.submissions(study)] == [
        (each["submission_id"], each["participant_id"], study) for each in taken
    ]


@pytest.mark.parametrize(
    ("code", "status", "asked_back"),
    [
        ("DONE", "AWAITING REVIEW", False),
        ("AUTO", "APPROVED", False),
        ("NO", "AWAITING REVIEW", True),
        ("<b>", "AWAITING REVIEW", False),
    ],
)
def test_a_completion_code_acts_for_the_cookies_owner(study, http, code, status, asked_back):
    assert http.get("/submissions/complete", params={"cc": code}).status_code == 401
    id = http.post(f"/studies/{study}/take", json={"participant_id": "ann"}).json()["submission_id"]
    assert "<b>" not in http.get("/submissions/complete", params={"cc": code}).text
    http.get("/submissions/complete?cc=AUTO")
    row = http.get(f"/api/v1/submissions/{id}/").json()
    assert (row["participant"], row["status"], row["entered_code"]) == ("ann", status, code)
    assert bool(row["return_requested"]) == asked_back


def test_the_home_page_sends_a_person_to_a_published_study(api, http):
    api.create_study(**DRAFT | {"name": "Unready"})
    study = publish(api, name="<i>Tales", total_available_places=1)
    page, button = http.get("/").text, f"/studies/{study}/take?go"
    assert all(text in page for text in ("This is not Prolific", "&lt;i&gt;Tales", button))
    assert "Unready" not in page
    assert f"&STUDY_ID={study}&" in http.post(button).headers["Location"]
    assert "<p>The study is full.</p>" in http.post(button).text
