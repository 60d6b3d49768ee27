from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from crowd.enquiries import send_enquiry
from crowd.models import Enquiry, Posting
from crowd.money.fairness import preview_top_up, top_up
from crowd.money.ledger import account_of
from tests.dashboard.synthetic import synthetic_study
from tests.review.desk import client_of, written
from tests.support.paid import Lab, Worker
from tests.support.world import Person, change, make_study, play_story, seat_alone, seat_pair
from webapp.dashboard.crowds import crowds_of
from webapp.dashboard.overview import dashboard_for
from webapp.dashboard.plan import cost_plan
from webapp.review.cases import case_of

pytestmark = pytest.mark.django_db
PAGES = ["dashboard", "pilot-report", "ethics-pack"]
ADMIN = User(is_superuser=True)


def page(client, study, name="dashboard", **query):
    return client.get(reverse(name, args=[study.pk]), query)


def api(client, study, name, **query):
    return client.get(f"/api/studies/{study.pk}/{name}/", query)


def alerts(study):
    study.refresh_from_db()
    return {alert.kind: alert for alert in dashboard_for(study, ADMIN).alerts}


@pytest.fixture
def pilot():
    return synthetic_study(writers=40, players=40, days=2, target_stories=200)


def test_a_new_study_says_what_to_do_next_and_draws_no_chart(admin_client):
    text = page(admin_client, make_study(recruiter="external", budget=100_000)).text
    assert "Recruit writers first: 34 to reach the target" in text
    assert "The plan fits." in text
    assert 'class="plot"' not in text


def test_the_plan_for_forty_thousand_stories():
    checks = {"recheck_share": 0.1, "check_share": 0.05, "screen_players": True}
    study = make_study(recruiter="external", budget=14_000_000, target_stories=40_000, **checks)
    plan = cost_plan(study)
    # 1.05 stories at 17 minutes for three; 2.94 readings at 13.2 minutes for five; and leavers.
    assert plan.minutes_per_story == pytest.approx(5.96 + 7.76 + 0.21, abs=0.01)
    assert plan.cost == pytest.approx(40_000 * 1.4 * (13.93 * 17.5 + 18.4), rel=0.005)
    assert not plan.fits
    assert "plan" in alerts(study)
    assert cost_plan(study, plan.affordable_stories).fits
    assert not cost_plan(study, plan.affordable_stories + 1).fits
    change(study, writing_minutes=4)
    assert not alerts(study)


def test_the_figures_agree_with_the_rows(admin_client, pilot):
    board = api(admin_client, pilot, "dashboard").json()
    earned = sum(own.earned for own in pilot.assignments.all())
    for name in ("stories", "expressions"):
        assert board[name]["over_time"][-1]["total"] == board[name]["done"] > 0
    assert board["money"]["over_time"][-1]["total"] == pilot.charges.gross(earned)
    spending = board["money"]["spending"]
    assert spending["spent"] + spending["owed"] == pytest.approx(pilot.charges.gross(earned), abs=1)
    assert sum(spending.values()) == 2 * pilot.cap
    ends = ["finished", "at_work", "did_not_qualify", "stopped_by_staff", "dropped_out"]
    assert [sum(funnel[end] for end in ends) for funnel in board["funnels"]] == [40, 40]
    assert {row["mode"] for row in board["success"]} >= {"live", "sample", "hidden"}


def test_another_target_and_pace(admin_client, pilot):
    money = api(admin_client, pilot, "dashboard").json()["money"]
    told = api(admin_client, pilot, "forecast", stories=40_000, people_a_day=1000).json()
    assert told["expressions"] == 160_000
    assert told["cost"]["value"] == pytest.approx(160_000 * money["all_per_expression"], abs=1)
    assert told["cost"]["low"] < told["cost"]["value"] < told["cost"]["high"]
    days = (told["writers_to_come"] + told["players_to_come"]) / 1000
    assert told["date"]["value"][:10] in {
        f"{timezone.now() + timedelta(days=days + slack):%Y-%m-%d}" for slack in (-0.01, 0.01)
    }
    assert "For 40,000 stories and 160,000" in page(admin_client, pilot, stories=40_000).text
    assert page(admin_client, pilot, stories=10**7, people_a_day=1).status_code == 200
    assert page(admin_client, pilot, stories="", expressions="").context["query"].errors == {}
    for bad in ("0", "x", "1e99"):
        assert api(admin_client, pilot, "forecast", stories=bad).status_code == 400
        assert "stories: " in page(admin_client, pilot, stories=bad).text


def test_a_few_people_give_no_forecast(admin_client):
    text = page(admin_client, synthetic_study(writers=5, players=5)).text
    assert "Too early to tell." in text
    assert "It takes 16 writers who are through; so far 5 can be counted." in text


def test_stored_clues_count_as_made_and_their_guesser_as_a_cost_to_come():
    study = make_study(stories=2, stories_per_game=1)
    play_story(*seat_pair(study))
    describer = seat_alone(study)
    describer.describe_all()
    describer.go_on()
    study.assignments.update(status="completed", earned=100)
    crowd = crowds_of(study)["play"]
    assert (list(crowd.output), list(crowd.awaits)) == ([2, 2, 4], [0, 0, 2])
    assert crowd.cost == pytest.approx([140, 140, 420], abs=0.1)
    seat_alone(study).guess_all()
    crowd = crowds_of(study)["play"]
    assert (list(crowd.output), crowd.awaits.sum()) == ([2, 2, 2, 2], 0)


def test_who_is_here(admin_client):
    study = make_study(stories=6)
    seat_pair(study)
    Person(study).go_on()
    Person(study, practised=False)
    here = api(admin_client, study, "dashboard").json()["presence"]
    assert here == {"online": 4, "writing": 0, "playing": 2, "waiting": 1, "starting": 1}


def test_advice_counts_the_stories_still_to_be_written():
    backlog = dashboard_for(make_study(stories=10, target_stories=40), ADMIN).backlog
    assert backlog.advice == (
        "Recruit 4 players for today's stories, and 10 writers to reach the target. "
        "The stories still to be written will need about 17 players."
    )


def test_only_admins_of_a_paid_study_see_money(admin_client, pilot):
    reviewer, researcher = client_of("reviewer"), client_of("researcher")
    limits = f"/api/studies/{pilot.pk}/pilot-limits/"
    admin_client.patch(limits, {"most_cost": 5, "least_hourly_pay": 5}, "application/json")
    for name in PAGES:
        assert "€" in page(admin_client, pilot, name).text
        assert "€" not in page(reviewer, pilot, name).text
        assert page(researcher, pilot, name).status_code == 403
        assert api(researcher, pilot, name).status_code == 403
    report = api(reviewer, pilot, "pilot-report").json()
    assert report["results"]["money"] is report["projection"]["cost"] is None
    assert report["results"]["forecast"]["cost"] is None
    assert report["criteria"] == report["results"]["alerts"] == []
    assert "hourly pay" not in report["protocols"][0]["settings"]
    assert "€" not in api(reviewer, pilot, "ethics-pack").text
    assert api(reviewer, pilot, "forecast").json()["cost"] is None
    assert api(reviewer, pilot, "cost-plan").status_code == 403
    assert reviewer.get(limits).status_code == 403
    assert reviewer.post(reverse("pilot-report", args=[pilot.pk])).status_code == 403

    unpaid = make_study(stories=2)
    play_story(*seat_pair(unpaid))
    assert all("€" not in page(admin_client, unpaid, name).text for name in PAGES)
    assert api(admin_client, unpaid, "cost-plan").status_code == 409


def test_a_forecast_over_the_cap(pilot):
    assert "over_cap" not in alerts(pilot)
    change(pilot, target_stories=1000)
    assert alerts(pilot)["over_cap"].urgent


def test_low_pay_is_a_cost_and_an_alert_until_it_is_topped_up():
    lab = Lab()
    worker = Worker(lab, lab.post("write")).enter().write()
    assert not alerts(lab.study)
    lab.study.assignments.update(seconds=1800)
    assert alerts(lab.study)["low_pay"].urgent
    due = worker.assignment.earned + preview_top_up(lab.study).amount
    assert crowds_of(lab.study)["write"].cost == pytest.approx(lab.study.charges.gross(due), abs=1)
    top_up(study=lab.study)
    assert not alerts(lab.study)


def test_each_trouble_is_announced_with_a_page_that_opens(admin_client):
    lab, long_ago = Lab(second_approval_above=1), timezone.now() - timedelta(days=4)
    study, own = lab.study, Worker(lab, lab.post("write")).enter().write().assignment
    payout = lab.confirm()
    assert set(alerts(study)) == {"approval"}
    payout.payments.update(state="unknown", sent_at=timezone.now())
    assert set(alerts(study)) == {"approval"}
    payout.payments.update(sent_at=long_ago)
    assert "unknown_payments" in alerts(study)
    payout.payments.update(state="failed")
    study.assignments.update(ended_at=long_ago)
    send_enquiry(participant=own.participant, kind="problem", text="Help")
    assert not alerts(study)["enquiries"].urgent
    Enquiry.objects.update(due_at=long_ago)
    Posting.objects.update(problem="<b>Down</b>", strays=2)
    type(case := case_of(written(study))).objects.filter(pk=case.pk).update(state="open")
    change(study, budget=400)
    found = alerts(study)
    assert set(found) == {
        *("approval", "failed_payments", "unpaid", "enquiries", "posting", "strays", "review"),
        *("budget", "plan"),
    }
    assert found["enquiries"].urgent
    assert {admin_client.get(alert.url).status_code for alert in found.values()} == {200}
    assert "&lt;b&gt;Down" in page(admin_client, study).text
    with account_of(own.pk) as account:
        account.pay("reward_paid", own.earned + 7, 0, 0, ref="reward")
    assert "€0.07" in alerts(study)["unearned"].text
    assert not {"failed_payments", "unpaid"} & set(alerts(study))
