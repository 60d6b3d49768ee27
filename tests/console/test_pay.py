from datetime import timedelta
from decimal import Decimal

from django.db.models import F

from crowd.models import Assignment, Payment, Payout
from crowd.money.fairness import award
from tests.console.office import Staff, log, rows, url, writer
from tests.support.paid import Lab, Worker
from tests.support.world import change


def test_a_large_payout_is_previewed_confirmed_approved_and_paid(ada, lab):
    change(lab.study, second_approval_above=100)
    assert "Nothing can be paid" in ada.press("study_preview", lab.study)
    worker = writer(lab, lab.post("write"))
    lab.tend()
    assert "€3.36" in ada.press("study_preview", lab.study)
    payout, second = Payout.objects.get(), Staff("admin")
    for _ in range(2):
        assert "Approve payout" not in ada.press("payout_confirm", payout)
    lab.tend()
    assert worker.received() == 0
    assert "Approve payout" in second.read("payout_lines", payout)
    for _ in range(2):
        second.press("payout_confirm", payout)
    assert "The ledger agrees" in ada.press("study_reconcile", lab.study)
    assert worker.received() == 240
    assert "1 paid (€2.40)" in ada.read("payout_lines", payout)
    assert "already confirmed" in ada.press("payout_cancel", payout)
    assert [line.split(":")[0] for line in log()] == [
        *("Previewed", "Confirmed", "Approved", "Reconciled")
    ]
    lab.assert_books_balance()


def test_the_budget_adds_up_and_says_what_must_wait(ada, lab):
    posting = lab.post("write")
    writer(lab, posting)
    lab.pay()
    busy, gone = (Worker(lab, posting).enter().write(1) for _ in range(2))
    gone.open("stop/").submit()
    funds = ada.get(f"studies/{lab.study.pk}/budget")
    assert (funds["currency"], funds["spent"], funds["owed"]) == ("EUR", 336, 392)
    assert sum(funds[part] for part in ("spent", "owed", "reserved", "free")) == funds["cap"]
    assert [(held["assignments"], held["amount"]) for held in funds["held"]] == [
        ([busy.assignment.pk], 140),
        ([gone.assignment.pk], 140),
    ]
    assert "still open on Prolific" in ada.read("study_pay", lab.study)


def test_a_payment_in_doubt_is_paid_again_only_on_the_admins_word(ada, lab):
    worker = writer(lab, lab.post("write"))
    award(assignment=worker.assignment, amount=30, ref="extra")
    lab.standin.next_call("pay", "drop")
    lab.pay()
    payment = Payment.objects.get(state="unknown")
    assert url("payment_not_paid", payment) in ada.read("study_pay", lab.study)
    assert "may still arrive" in ada.press("payment_not_paid", payment)
    Payment.objects.update(sent_at=F("sent_at") - timedelta(minutes=1))
    assert ada.post(f"payments/{payment.pk}/not-paid")["state"] == "failed"
    payout = ada.post("payouts", 201, study=lab.study.slug)
    assert (payout["state"], payout["amount"], payout["currency"]) == ("preview", 30, "EUR")
    ada.post(f"payouts/{payout['id']}/confirm")
    lab.tend()
    lab.standin.land_bonuses()
    assert ada.post(f"studies/{lab.study.pk}/reconcile")["recruiter"]["bonuses"] == 30
    assert worker.received() == 270


def test_a_recruiter_that_cannot_be_reached_is_reported(ada, lab, settings):
    lab.post("write")
    settings.STAND_IN_CARD.unlink()
    assert "not running" in ada.press("study_reconcile", lab.study)
    assert ada.post(f"studies/{lab.study.pk}/reconcile", 502)["reason"] == "recruiter"


def test_a_top_up_spends_no_more_than_was_shown(ada):
    lab = Lab()
    writer(lab, lab.post("write"))
    Assignment.objects.update(seconds=1200)
    assert "less than the floor" in ada.read("study_pay", lab.study)
    [rate] = ada.get(f"studies/{lab.study.pk}/hourly-pay")["rates"]
    assert (rate["median"], rate["below_floor"]) == (720, True)
    seen = ada.hidden_on("study_top_up", lab.study)
    Assignment.objects.update(seconds=1600)
    assert "more than you accepted" in ada.press("study_top_up", lab.study, **seen)
    path = f"studies/{lab.study.pk}/top-up"
    ada.post(path, 409)
    cost = ada.get(path)["total"]
    assert "less than the floor" not in ada.press("study_top_up", lab.study, accepted_cost=cost)
    assert ada.post(path, accepted_cost=cost)["people"] == 0
    assert (Assignment.objects.get().earned, log()) == (400, ["Topped up 1 by €1.60."])


def test_another_site_is_paid_from_a_list_once_confirmed(ada):
    lab = Lab(budget_currency="GBP", exchange_rate=Decimal("1.15"))
    posting = lab.post("write")
    paid, refused = writer(lab, posting), writer(lab, posting)
    award(assignment=paid.assignment, amount=30, ref="extra")
    payout = lab.preview()
    assert ada.client.get(url("payout_csv", payout)).status_code == 302
    assert ada.client.get(f"/api/payouts/{payout.pk}/csv/").status_code == 409
    ada.press("payout_confirm", payout)
    listed = rows(ada.client.get(url("payout_csv", payout)))
    assert [(row["recruiter_id"], row["reward"], row["bonus"]) for row in listed] == [
        (paid.id, "2.40", "0.30"),
        (refused.id, "2.40", "0.00"),
    ]
    assert rows(ada.client.get(f"/api/payouts/{payout.pk}/csv/")) == listed
    ada.press("payment_not_paid", refused.assignment.payments.get())
    ada.press("payout_mark_paid", payout)
    ada.post(f"payouts/{payout.pk}/mark-paid")
    assert (paid.assignment.paid, refused.assignment.paid) == (270, 0)
    assert sum("with recruiters' ids" in line for line in log()) == 2
    assert not any(paid.id in line or refused.id in line for line in log())

    assert "£1,000.00 at 1.15 EUR" in ada.read("study_pay", lab.study)
    change(lab.study, exchange_rate=Decimal("1.2"))
    [line] = rows(ada.client.get(url("study_ledger_csv", lab.study), {"kind": "bonus_paid"}))
    assert list(line.values())[5:] == ["spent", "0.30", "EUR", "GBP", "1.15"]
    whole = rows(ada.client.get("/api/ledger/csv/", {"study": lab.study.slug}))
    assert len(whole) == ada.get("ledger")["count"] == lab.study.entries.count()
    assert "Enter a valid date" in ada.read("study_ledger_csv", lab.study, since="soon")
    assert ada.get("ledger", since="2020-01-01")["count"] == len(whole)
    assert ada.get("ledger", until="2020-01-01")["count"] == 0
    lab.assert_books_balance()
