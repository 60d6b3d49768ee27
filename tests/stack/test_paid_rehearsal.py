import json

PAY_A_PENNY_TOO_MUCH = """
from crowd.models import Assignment
from crowd.recruiters.choice import recruiter_of
own = Assignment.objects.filter(status="completed").first()
api = recruiter_of(own.study).api
api.pay_bonuses(api.quote_bonuses(own.posting.remote_id, {own.submission_id: 1}).id)
"""


def test_the_books_match_through_faults_until_the_budget_runs_out(install):
    bots = ["--players", 20, "--stories", 30, "--drop", 0.2, "--seed", 1]
    paid = ["--recruiter", "stand_in", "--budget", 90, "--faults"]
    result = install.json("rehearse", "--study", "trial", *bots, *paid)
    money = result["money"]
    assert (result["ended"], result["target_met"]) == ("budget_spent", False)
    assert min(result["rounds"], result["dropped"], sum(money["faults"].values())) > 0
    assert money["ledger"] == money["stand_in"]
    assert (money["people_agree"], money["paid_twice"], money["unpaid"]) == (True, 0, 0)
    assert 7000 < money["highest_spend"] <= money["cap"] == 9000
    assert 7000 < money["highest_commitment"] <= 9000
    assert install.json("audit") == {"problems": []}


def test_a_study_made_beforehand_is_left_open_and_a_mismatch_fails_the_command(install):
    small = {"stories_per_writer": 1, "stories_per_game": 1, "expressions_per_story": 1}
    install.configure("own", title="Own", origin="bot", recruiter="stand_in", budget=5000, **small)
    with install.serve() as server:
        bots = ["rehearse", "--study", "own", "--players", 4, "--url", server.url, "--seed", 1]
        result = install.json(*bots, "--stories", 1)
        assert (result["ended"], result["target_met"]) == ("work_done", True)
        assert result["money"]["unpaid"] > 0
        install.python(PAY_A_PENNY_TOO_MUCH)
        failed = install.run(*bots, "--stories", 0, "--json")  # a closed study would be refused
    assert (failed.returncode, json.loads(failed.stdout)["money"]["totals_agree"]) == (1, False)
