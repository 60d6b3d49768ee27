"""A whole study with bots."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.db import DatabaseError

from crowd.errors import Refused
from crowd.models import Posting, Source, Study
from game.quality import assess
from modelserver.commandline import say
from webapp.rehearsal.accounts import compare_accounts
from webapp.rehearsal.admin import Paymaster, close_postings, publish_postings
from webapp.rehearsal.crowd import Crowd, study_url
from webapp.rehearsal.doors import OUT_OF_MONEY, STALLED, Door, StandInDoor
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.report import report
from webapp.rehearsal.server import answers, own_server
from webapp.rehearsal.standin import Controls
from webapp.rehearsal.studies import prepare_study
from webapp.rehearsal.threads import run_apart
from webapp.review.screening import catch_up

PAYOUT_SECONDS = 5
WATCH_SECONDS = 0.2
ENDINGS = {
    OUT_OF_MONEY: "The budget ran out before the target was met.",
    STALLED: "The study had work and money, but offered no place for a minute.",
}


def rehearse(*, slug: str, plan: Plan, url: str | None = None) -> dict[str, Any]:
    if url and not answers(f"{url}/healthz"):
        raise Refused(f"No Epithet server answers at {url}.")
    is_new = not Study.objects.filter(slug=slug).exists()
    study = prepare_study(slug, plan)
    with ExitStack() as stack:
        url = url or stack.enter_context(own_server())
        if not answers(study_url(url, study)):
            raise Refused(f"The server at {url} uses another database than this command.")
        postings = publish_postings(study, url) if study.is_recruited else {}
        stack.callback(close_postings, postings)
        if study.recruiter == Source.STAND_IN:
            result = _rehearse_paid(study, plan, url, postings, close=is_new or plan.pay)
        else:
            crowd = Crowd(Door(study, plan, postings), url)
            asyncio.run(crowd.run())
            result = _report(crowd)
    if result["ended"] in ENDINGS:
        say(ENDINGS[result["ended"]])
    return result


def has_failed(result: dict[str, Any]) -> bool:
    unsound = "money" in result and not result["money"]["sound"]
    return bool(result["errors"] or result["lost"] or unsound or result["ended"] == STALLED)


def _rehearse_paid(
    study: Study, plan: Plan, url: str, postings: dict[str, Posting], *, close: bool
) -> dict[str, Any]:
    controls, paymaster = Controls(study), Paymaster(study)
    crowd = Crowd(StandInDoor(study, plan, postings, controls.url), url)

    def do_the_books() -> None:
        """Only while bots work, so that the last of them are left for the last payout."""
        paymaster.do_the_books(pay=crowd.inside.total() > 0)

    with ExitStack() as stack:
        if plan.faults:
            controls.start_faults(plan.seed or 0)
            stack.callback(controls.end_faults)
        chores = _every(WATCH_SECONDS, paymaster.watch), _every(PAYOUT_SECONDS, do_the_books)
        asyncio.run(crowd.run(*chores))
        result = _report(crowd)  # before closing, which waives the spot checks still to come
        say("Settling the accounts.")
        close_postings(postings)
        paymaster.settle(close=close)
    money = compare_accounts(study, controls.totals(), all_due=close)
    money["sound"] &= paymaster.highest_commitment <= study.cap
    money |= {
        "highest_commitment": paymaster.highest_commitment,
        "unknown_payments": len(paymaster.unknown),
        "released_payments": paymaster.released,
        "faults": controls.faults_injected(),
    }
    if not money["sound"]:
        say("The ledger and the stand-in disagree, or somebody was not paid what they earned.")
    return result | {"money": money}


def _report(crowd: Crowd) -> dict[str, Any]:
    study = crowd.door.study
    assess(study)
    catch_up(study)
    return report(study, crowd.record, cpu_seconds=crowd.cpu_seconds) | {"ended": crowd.ending}


async def _every(seconds: float, chore: Callable[[], object]) -> None:
    while True:
        await asyncio.sleep(seconds)
        with suppress(DatabaseError):  # an outage, which the bots wait out
            await run_apart(chore)
