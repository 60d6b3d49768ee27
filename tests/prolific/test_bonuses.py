import json
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowd.recruiters.prolific.api import AnswerLost, Cost, ProlificApi, RecruiterError, Rejected
from tests.prolific.conftest import finish, publish
from tests.prolific.test_client import answering
from webapp.standin import TOKEN, running


@pytest.fixture
def worker(standin, study):
    return finish(standin, study)


@pytest.fixture
def quote(api, study, worker):
    return api.quote_bonuses(study, {worker: 30}).id


def test_thirty_cents_goes_out_as_a_decimal():
    def handler(request):
        assert json.loads(request.content)["csv_bonuses"] == "a,0.30\nb,0.05\nc,12.00"
        return httpx.Response(201, json={"id": "q", "amount": 1234.9999, "total_amount": 1235.0})

    assert answering(handler).quote_bonuses("s", {"a": 30, "b": 5, "c": 1200}).amount == 1235


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cents=st.integers(1, 10**7) | st.just(5000))  # 5000 makes a fee of exactly 1666.5
def test_a_quote_keeps_every_cent_and_rounds_half_up(api, study, worker, cents):
    quote = api.quote_bonuses(study, {worker: cents})
    fees = (cents * 3333 + 5000) // 10000
    vat = (fees * 20 + 50) // 100
    assert (quote.amount, quote.fees, quote.vat) == (cents, fees, vat)
    assert quote.total_amount == cents + fees + vat


def test_strangers_and_empty_bonuses_are_refused(api, study, worker):
    with pytest.raises(Rejected, match="Not in this study: stranger"):
        api.quote_bonuses(study, {worker: 30, "stranger": 30})
    for amounts in ({}, {worker: 0}, {worker: -30}):
        with pytest.raises(Rejected, match="at least one bonus"):
            api.quote_bonuses(study, amounts)


def test_a_bonus_lands_later_and_a_repeat_pays_again(standin, api, http, study, worker, quote):
    http.put("/faults", json={"bonus_delay": 600})
    api.approve(worker)
    api.pay_bonuses(quote)
    assert (api.submission(worker).bonus_payments, standin.totals()["pending"]) == ([], 30)
    api.pay_bonuses(quote)
    standin.skip(600)
    assert api.submission(worker).bonus_payments == [30, 30]
    assert api.cost(study) == Cost(rewards=150, bonuses=60, fees=70, tax=14)
    totals = http.get("/totals", params={"study": [study, publish(api)]}).json()
    assert (totals["total"], totals["pending"], totals["pay_calls"]) == (294, 0, 2)
    assert totals["by_participant"] == {api.submission(worker).participant_id: 210}


@pytest.mark.parametrize(
    ("fault", "paid"), [("lose", [30]), ("hang", [30]), ("crash", [30]), ("drop", []), ("fail", [])]
)
def test_a_pay_call_without_an_answer_is_never_resent(standin, api, worker, quote, fault, paid):
    standin.set_faults(hang_seconds=60)
    standin.next_call("pay", fault)
    with pytest.raises(AnswerLost, match="ReadTimeout" if fault == "hang" else "Prolific"):
        ProlificApi(standin.url, TOKEN, timeout=1).pay_bonuses(quote)
    standin.land_bonuses()
    assert api.submission(worker).bonus_payments == paid
    assert standin.totals()["calls"]["pay"] == 1


def test_a_throttled_pay_call_is_resent_and_pays_once(standin, api, quote):
    standin.next_call("pay", "throttle", times=2)
    api.pay_bonuses(quote)
    assert (standin.totals()["calls"]["pay"], standin.totals()["pay_calls"]) == (3, 1)


def test_a_payment_during_another_gets_a_429(standin, api, http, worker, quote):
    standin.set_faults(payment_seconds=1)
    with ThreadPoolExecutor() as pool:
        approval = pool.submit(api.approve, worker)
        while "approve" not in standin.totals()["calls"]:
            time.sleep(0.01)
        assert http.post(f"/api/v1/bulk-bonus-payments/{quote}/pay/").status_code == 429
    assert approval.result().status == "APPROVED"
    assert standin.totals()["pay_calls"] == 0


def test_rates_belong_to_the_study(standin, api, http, study):
    http.put("/rates", json={"fee_percent": "42.8", "vat_percent": 0})
    corporate = publish(api)
    own = publish(api, standin_rates={"fee_percent": "10", "vat_percent": "10"})
    for id, fees, tax in [(study, 50, 10), (corporate, 64, 0), (own, 15, 2)]:
        finish(standin, id, "AUTO")
        assert api.cost(id) == Cost(rewards=150, bonuses=0, fees=fees, tax=tax)


def test_seeded_faults_repeat_and_errors_tell_the_truth(standin, api, quote):
    def outcomes():
        shares = dict.fromkeys(["fail", "throttle", "lose", "lose_pay", "drop_pay"], 0.2)
        standin.set_faults(seed=7, hang_seconds=0, **shares)
        for _ in range(30):
            before = standin.totals()["pay_calls"]
            try:
                outcome = api.pay_bonuses(quote)
            except RecruiterError as error:
                outcome = type(error)
            yield outcome, standin.totals()["pay_calls"] - before

    first = list(outcomes())
    assert first == list(outcomes())
    assert set(first) == {(None, 1), (AnswerLost, 0), (AnswerLost, 1)}
    assert set(standin.totals()["faults"]) == {"fail", "throttle", "lose", "lose_pay", "drop_pay"}


def test_a_mistyped_fault_is_refused(standin, http):
    for plan in ({"fial": 0.1}, {"fail": 10}, [1]):
        assert http.put("/faults", json=plan).status_code == 400
    with pytest.raises(ValueError, match="Choose a call"):
        standin.next_call("payment", "lose")


def test_money_and_keys_survive_a_restart(tmp_path):
    with running(state=tmp_path / "state") as standin:
        api = ProlificApi(standin.url, TOKEN)
        standin.set_faults(bonus_delay=600)
        study = publish(api)
        worker = finish(standin, study, "AUTO")
        api.pay_bonuses(api.quote_bonuses(study, {worker: 30}).id)
        kid = api.signing_keys().keys[0].key_id
    with running(state=tmp_path / "state") as standin:
        api = ProlificApi(standin.url, TOKEN)
        assert (standin.totals()["total"], standin.totals()["pending"]) == (210, 30)
        standin.land_bonuses()
        assert api.submission(worker).bonus_payments == [30]
        assert api.signing_keys().keys[0].key_id == kid
