"""Gives a study a long synthetic past in bulk SQL, since playing it would take days."""

import itertools
from dataclasses import asdict

from django.db import connection, transaction
from django.db.models import Count, F, Model, Q, Sum
from django.utils import timezone

from crowd.models import Assignment, Entry, Participant, Posting, Role
from game.models import Guess, Player, Round, Seat, Table
from stories.models import Draft, Story, Tally
from tests.support.world import NAMES, story_text
from webapp.review.models import Fingerprint, ScreenedClue

ID_BLOCK = 10_000_000
RANK = "(n * 1103515245 + 12345) % 2147483647"
_blocks = itertools.count(ID_BLOCK, ID_BLOCK)


class Sql(str):
    """An expression, in which `n` is the row's number."""


def fill(model: type[Model], numbers: range, where: str = "true", **values: object) -> None:
    """One row for each number. A column that is not named takes its default."""
    blank = model(**{name: value for name, value in values.items() if not isinstance(value, Sql)})
    columns, parameters = {}, []
    for field in model._meta.concrete_fields:
        if isinstance(value := values.get(field.attname), Sql):
            columns[field.column] = value.replace("%", "%%")
        elif not (field.generated or field is model._meta.auto_field):
            columns[field.column] = "%s"
            parameters.append(field.get_db_prep_save(field.pre_save(blank, True), connection))
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT CAST({numbers.start} AS bigint) "
            f"UNION ALL SELECT n + 1 FROM numbers WHERE n < {numbers.stop}) "
            f"INSERT INTO {model._meta.db_table} ({names}) "
            f"SELECT {', '.join(columns.values())} FROM numbers "
            f"WHERE n < {numbers.stop} AND {where.replace('%', '%%')}",
            parameters,
        )


class Past:
    """Each writer wrote three stories. Each pair played five, and a stranger rechecked one."""

    def __init__(self, posting: Posting) -> None:
        self.posting, self.study = posting, posting.study
        self.first_story, self.written, self.played = next(_blocks), 0, 0
        self.rounds: list[range] = []  # their ids, for each call of `play_until`

    @transaction.atomic
    def write_until(self, total: int) -> None:
        new, base = range(total - self.written), next(_blocks)
        story, writer = Sql(f"{self.first_story + self.written} + n"), Sql(f"{base} + n / 3")
        self._enrol(range(base, base + len(new) // 3 + 1), Role.WRITE)
        labels = {"public_id": Sql(f"'s' || ({story})"), "group": Sql(f"'w' || ({writer})")}
        content = {"text": story_text(), "names": NAMES, "split": "train", "rank": Sql(RANK)}
        fill(Story, new, id=story, study=self.study, writer_id=writer, **labels, **content)
        fill(Draft, new, writer_id=writer, story_id=story, names=NAMES, held_until=timezone.now())
        self.written = total
        self._tally()

    @transaction.atomic
    def play_until(self, total: int, *, waiting: int) -> None:
        """Of the last `waiting` stories, a tenth has stored clues and a tenth a hidden hit."""
        count, base = total - self.played, next(_blocks)
        first, now = self.first_story + self.played, timezone.now()
        self.players = range(base, base + 2 * (count // 5 + 2))
        self.rounds.append(range(base, base + 4 * count))
        self._enrol(self.players, Role.PLAY)
        game = {"study": self.study, "phase": "finished", "stories_due": 5, "wait_left": 0}
        fill(Player, self.players, participant_id=Sql("n"), assignment_id=Sql("n"), **game)
        fill(Table, range(count), id=Sql(f"{base} + n"), story_id=Sql(f"{first} + n"))
        seat = {"story_id": Sql(f"{first} + n / 2"), "table_id": Sql(f"{base} + n / 2")}
        fill(Seat, range(2 * count), player_id=Sql(f"{base} + n / 10 * 2 + n % 2"), **seat)

        self.study.rounds.filter(stored=True).update(right=F("right") + 1, recheck="")
        self.study.rounds.filter(solved_once=True).update(solved_once=False)
        rounds, pair = range(4 * count), f"{base} + n / 20 * 2"
        stored, hit = (f"(n / 4 >= {count - waiting} AND n / 4 % 10 = {k})" for k in (1, 2))
        rechecked, missed = "n / 4 % 5 = 0", "n % 20 = 19"
        fill(
            Round,
            rounds,
            id=Sql(f"{base} + n"),
            study=self.study,
            story_id=Sql(f"{first} + n / 4"),
            deal_id=Sql(f"{base} + n / 4"),
            describer_id=Sql(f"{pair} + n % 2"),
            target=NAMES[0],
            clue="the one who came late",
            clue_at=now,
            rank=Sql(RANK),
            right=Sql(f"CASE WHEN {stored} OR {missed} THEN 0 WHEN {rechecked} THEN 2 ELSE 1 END"),
            wrong=Sql(f"CASE WHEN {missed} THEN 1 ELSE 0 END"),
            solved_once=Sql(hit),
        )
        guess = {"round_id": Sql(f"{base} + n"), "correct": Sql(f"NOT {missed}"), "made_at": now}
        partner, stranger = Sql(f"{pair} + 1 - n % 2"), Sql(f"{pair} + 2")
        fill(Guess, rounds, f"NOT {stored}", guesser_id=partner, mode="live", **guess)
        fill(Guess, rounds, rechecked, guesser_id=stranger, mode="recheck", **guess)
        read = Story.objects.filter(pk__gte=first, pk__lt=first + count)
        read.update(priority=3, rounds_dealt=4, verified=4, undecided=0)
        self.played = total
        self._tally()

    def mark_screened(self) -> None:
        stories = range(self.first_story, self.first_story + self.written)
        fill(Fingerprint, stories, story_id=Sql("n"), phrases=b"", screened=True)
        for rounds in self.rounds:
            fill(ScreenedClue, rounds, round_id=Sql("n"))

    @transaction.atomic
    def bring_to_life(self, active: int) -> None:
        """The last players are still at their tables, and three times as many left so lately
        that money is held for their bonuses. Those that they have earned are booked."""
        playing, held = self.players[-active - 4 : -4], self.players[-4 * active :]
        lately = Assignment.objects.filter(pk__range=(held[0], held[-1]))
        lately.update(bonus_left=2, ended_at=timezone.now())
        lately.filter(pk__range=(playing[0], playing[-1])).update(status="active", ended_at=None)
        table = self.players.start + (F("pk") - self.players.start) / 2 * 5
        Player.objects.filter(pk__gte=playing[0], pk__lte=playing[-1]).update(
            phase="playing", table=table, story=self.first_story, address="web.0/0"
        )
        base, rounds = self.rounds[-1].start, range(len(self.rounds[-1]))[-40 * active :]
        bonus = {"study": self.study, "kind": "bonus", "amount": 2, "ref": Sql(f"{base} + n")}
        for seat, where in [("n % 2", "true"), ("1 - n % 2", "true"), ("2", "n / 4 % 5 = 0")]:
            fill(Entry, rounds, where, assignment_id=Sql(f"{base} + n / 20 * 2 + {seat}"), **bonus)

    def _enrol(self, ids: range, role: str) -> None:
        unique = ["token", "pseudonym", "recruiter_id", "fingerprint"]
        labels = dict.fromkeys(unique, Sql("'p' || n"))
        fill(Participant, ids, id=Sql("n"), study=self.study, consent_version=1, **labels)
        fill(
            Assignment,
            ids,
            id=Sql("n"),
            participant_id=Sql("n"),
            study=self.study,
            posting=self.study.postings.get(role=role),
            role=role,
            fixed_terms=asdict(self.study.terms(role)),
            protocol_version=1,
            status=Assignment.Status.COMPLETED,
            **dict.fromkeys(["started_at", "seen_at", "ended_at"], timezone.now()),
        )

    def _tally(self) -> None:
        sums = {"verified": Sum("verified"), "undecided": Sum("undecided")}
        counts = {"stories": Count("pk"), "unread": Count("pk", filter=Q(priority=0))}
        totals = self.study.stories.aggregate(**sums, **counts)
        Tally.objects.update_or_create(study=self.study, defaults=totals)
