"""How bots get into a study, and when there is no more to come for."""

import json
import random
import secrets
import time
from collections import Counter

from crowd.models import Posting, Role, Study
from crowd.money.budget import free_money
from game.quality import assess, is_assessed
from game.queues import backlog, work_remains
from game.rules.targets import RETIRE_AFTER_ROUNDS, ROUNDS_PER_SET
from stories.selectors import tally_of
from webapp.rehearsal.browser import Browser
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.tickets import StandInTicket, Ticket
from webapp.review.screening import catch_up
from webapp.work.demand import people_wanted

STALL_SECONDS = 60
DONE, OUT_OF_MONEY, STALLED = "work_done", "budget_spent", "stalled"


class Door:
    """An open link, or another site's. All the writers come first, and then the players."""

    def __init__(self, study: Study, plan: Plan, postings: dict[str, Posting]) -> None:
        self.study, self.plan, self.postings = study, plan, postings
        self.unwritten, self.first_players = plan.stories, 0 if plan.arrivals else plan.players
        self.wanted = 0
        self.ending = ""  # why no more bots will be needed, once those inside have left

    def roles(self, inside: Counter[str]) -> list[str]:
        """Those for which a bot may try now."""
        if self.unwritten or inside[Role.WRITE]:
            return [Role.WRITE] if self.unwritten else []
        # Every seat is filled once. After that, as a recruiter would, only as work needs.
        return [Role.PLAY] if self.first_players > 0 or inside[Role.PLAY] < self.wanted else []

    async def take_place(self, role: str, browser: Browser) -> Ticket | None:
        self.first_players -= role == Role.PLAY
        if posting := self.postings.get(role):
            return Ticket(browser, f"{posting.link}?participantId={secrets.token_hex(8)}")
        return Ticket(browser)

    def hold_back(self, role: str) -> None:
        """A bot found nothing to do, so nobody more is sent before the next look."""
        self.wanted = 0

    def stories_for_writer(self) -> int:
        """A recruited writer goes on until the study says stop."""
        stories = min(self.unwritten, self.study.stories_per_writer)
        self.unwritten -= stories
        return self.study.stories_per_writer if self.postings else stories

    def look(self) -> None:
        """Reads the database, so it is called in a thread."""
        study = self.study
        study.refresh_from_db()
        in_play = study.players.filter(phase="playing").exists()  # which may yet come back
        self._assess_if_out_of_work(in_play)
        self.wanted = self._players_wanted()
        broke = bool(self.postings) and not any(map(self._can_afford, self._roles_with_work()))
        if broke and (self.wanted or self.unwritten):
            self.wanted = self.unwritten = self.first_players = 0
            self.ending = "" if in_play else OUT_OF_MONEY
        else:
            self.ending = "" if self.wanted or in_play else DONE

    def _roles_with_work(self) -> list[str]:
        return [Role.WRITE if self.unwritten else Role.PLAY]

    def _can_afford(self, role: str) -> bool:
        return free_money(self.study) >= self.study.place_cost(self.postings[role].terms)

    def _assess_if_out_of_work(self, in_play: bool) -> None:
        while not (in_play or work_remains(self.study) or is_assessed(self.study)):
            catch_up(self.study)
            assess(self.study)  # which may ask for more

    def _players_wanted(self) -> int:
        study = self.study
        if not work_remains(study):
            return 0
        missing = tally_of(study).shortfall(study)
        room = RETIRE_AFTER_ROUNDS * study.stories.filter(priority__isnull=False).count()
        sets = (min(missing, room) + backlog(study.pk).count()) // ROUNDS_PER_SET
        unread = tally_of(study).unread
        return 2 + 2 * max(sets, unread) // study.stories_per_game


class StandInDoor(Door):
    """Bots take whatever place the stand-in offers, so the server decides who comes when."""

    def __init__(self, study: Study, plan: Plan, postings: dict[str, Posting], url: str) -> None:
        super().__init__(study, plan, postings)
        self.url, self.rng = url, random.Random(plan.seed)
        self.offered: list[str] = []
        self.busy_at = time.monotonic()

    def roles(self, inside: Counter[str]) -> list[str]:
        return self.rng.sample(self.offered, len(self.offered))

    async def take_place(self, role: str, browser: Browser) -> Ticket | None:
        answer = await browser.visit(
            "POST", f"{self.url}/studies/{self.postings[role].remote_id}/take", may_be_refused=True
        )
        if answer is None:
            self.hold_back(role)
            return None
        taken = json.loads(answer)
        # Only a return frees a place early, and bots cannot wait out a real study's absence.
        may_time_out = self.study.absence_seconds <= self.plan.absence_seconds
        submission_url = f"{self.url}/submissions/{taken['submission_id']}"
        return StandInTicket(browser, taken["url"], submission_url, may_time_out)

    def hold_back(self, role: str) -> None:
        self.offered = [other for other in self.offered if other != role]

    def stories_for_writer(self) -> int:
        return self.study.stories_per_writer

    def look(self) -> None:
        study, now = self.study, time.monotonic()
        study.refresh_from_db()
        for posting in self.postings.values():
            posting.refresh_from_db()
        at_work = study.assignments.filter(status="active").exists()
        self._assess_if_out_of_work(at_work)
        roles = self._roles_with_work()
        if at_work:
            self.busy_at, self.ending = now, ""
        elif not any(map(self._can_afford, roles)):
            self.ending = OUT_OF_MONEY if roles else DONE
        else:
            self.ending = STALLED if now - self.busy_at > STALL_SECONDS else ""
        published = [role for role, p in self.postings.items() if p.remote_status == "ACTIVE"]
        self.offered = [] if self.ending else published

    def _roles_with_work(self) -> list[str]:
        is_open = self.study.hands_out_work
        return [role for role in self.postings if is_open and people_wanted(self.study, role)]
