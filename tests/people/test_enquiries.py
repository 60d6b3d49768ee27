import pytest

from crowd.enquiries import MOST_OPEN, answer_enquiry
from crowd.errors import Refused
from crowd.models import Enquiry
from tests.support.paid import Lab, Worker

pytestmark = pytest.mark.django_db


def test_a_dispute_gets_a_persons_answer_and_can_bring_extra_pay(standin):
    lab = Lab(standin)
    worker = Worker(lab, lab.post("write")).complete()
    for _ in range(2):
        worker.open("help/").submit(kind="dispute", text="<b>It crashed</b>")
    assert "A person will answer on this page by" in worker.text
    assert "<b>It" not in worker.page.text
    answer = {"enquiry": Enquiry.objects.get(), "staff_id": lab.admin.pk, "extra_pay": 50}
    answer_enquiry(answer="Sorry, here is more.", **answer)
    with pytest.raises(Refused, match="already"):
        answer_enquiry(answer="Again", **answer)
    assert "Sorry, here is more." in worker.open("help/").text
    assert (worker.assignment.earned, standin.totals()["calls"]["message"]) == (290, 1)


def test_an_answer_whose_extra_pay_the_budget_lacks_is_not_sent():
    lab = Lab(budget=400)
    worker = Worker(lab, lab.post("write")).enter().open("help/").submit(kind="dispute", text="Hi")
    with pytest.raises(Refused, match="short"):
        answer_enquiry(
            enquiry=Enquiry.objects.get(), answer="Yes", staff_id=lab.admin.pk, extra_pay=99
        )
    assert (Enquiry.objects.get().answer, worker.assignment.earned) == ("", 40)


def test_a_refused_message_is_kept_in_its_box():
    lab = Lab()
    worker = Worker(lab, lab.post("write")).enter().open("help/")
    assert "at most 2000" in worker.submit(kind="problem", text="x" * 2001).text
    for number in range(MOST_OPEN + 1):
        worker.submit(kind="problem", text=f"Message {number}")
    assert "wait for an answer" in worker.text
    assert f"Message {MOST_OPEN}</textarea>" in worker.text
    assert Enquiry.objects.count() == MOST_OPEN
