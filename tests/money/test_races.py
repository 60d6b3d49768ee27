"""What many threads do at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection
from django.utils import timezone

from crowd.admission import admit
from crowd.errors import Refused
from crowd.models import Assignment, Posting
from crowd.money.budget import free_money
from crowd.money.fairness import award
from crowd.recruiters.base import Visitor
from crowd.tending import tend
from tests.support.paid import Lab, Worker

THREADS = 8

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(work):
    start = threading.Barrier(THREADS)

    def run(number):
        start.wait()
        try:
            work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(run, range(THREADS)))


def test_a_crowd_gets_the_places_that_the_budget_holds_and_one_each():
    lab = Lab(budget=7000)
    pk = lab.post("write", places=500).pk

    def arrive(number):
        posting = Posting.objects.get(pk=pk)
        for person in range(15):  # each comes in two threads
            with suppress(Refused):
                visitor = Visitor(f"{number // 2}-{person}")
                admit(posting=posting, visitor=visitor, arrived_at=timezone.now())

    at_once(arrive)
    assert (Assignment.objects.count(), lab.study.participants.count()) == (20, 20)
    assert free_money(lab.study) >= 0
    lab.assert_books_balance()


def test_many_senders_pay_once(standin):
    lab = Lab(standin)
    posting = lab.post("write")
    workers = [Worker(lab, posting).complete() for _ in range(3)]
    at_once(lambda n: award(assignment=workers[n % 3].assignment, amount=30, ref="once"))
    lab.tend()
    lab.confirm()
    for _ in range(2):
        at_once(lambda _: tend(posting=Posting.objects.get(), wanted=0, thoroughly=True))
        standin.land_bonuses()
    lab.tend()
    lab.assert_books_balance()
    assert [worker.received() for worker in workers] == [270] * 3
