"""What a player can do. A move that was already made, or comes too late, changes nothing."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from crowd import sql
from crowd.errors import Refused
from game.dealing import fill_set, leave_table
from game.lobby import enter_lobby
from game.models import Guess, HiddenGuess, Player, RefusedClue, Report, Round
from game.rules.clues import check_clue
from game.sitting import Sitting
from stories.models import Story
from stories.services import set_story_status

MAX_TYPED_CHARACTERS = 1000
REFUSED_CLUES_KEPT = 20
REPORTS_PER_GAME = 3
EXTENSIONS_PER_GAME = 5
EXTENSION_SECONDS = 60

Phase = Player.Phase
Typed = Annotated[
    str,
    Field(max_length=MAX_TYPED_CHARACTERS),
    AfterValidator(lambda text: " ".join(text.replace("\0", "").split())),
]


class Move(BaseModel):
    ref: int | None = None  # returned with the answer, which acknowledges the move

    def make(self, sitting: Sitting, player: Player) -> None:
        """By itself a move only asks for the current view."""


class Sync(Move):
    type: Literal["sync"] = "sync"


class GiveClue(Move):
    type: Literal["clue"] = "clue"
    round: int
    text: Typed

    def make(self, sitting: Sitting, player: Player) -> None:
        round = _own_round(sitting, self.round, "describer_id")
        if not round.awaits_clue:
            if round.clue != self.text:
                raise Refused("That round already has its clue.", reason="late")
            return
        self._check(sitting, round)
        if player.phase == Phase.PRACTICE:
            player.practice_clue = self.text
            return
        round.clue, round.clue_at = self.text, sitting.now
        round.max_story_words = sitting.study.max_story_words
        _record(sitting, round, "clue", "clue_at", "max_story_words")

    def _check(self, sitting: Sitting, round: Round) -> None:
        story = sitting.story_of(sitting.actor)
        verdict = check_clue(
            self.text,
            story=story.text,
            names=story.names,
            max_story_words=sitting.study.max_story_words,
            used=[other.clue for other in sitting.rounds_of(sitting.actor) if other.clue],
        )
        if verdict.reason is None:
            return
        if round.table_id:
            kept = round.refused_clues.values_list("text", flat=True)
            if self.text not in kept and len(kept) < REFUSED_CLUES_KEPT:
                sql.append(RefusedClue(round=round, text=self.text, reason=verdict.reason))
        raise Refused(verdict.message, reason=verdict.reason)


class Skip(Move):
    type: Literal["skip"] = "skip"
    round: int

    def make(self, sitting: Sitting, player: Player) -> None:
        round = _own_round(sitting, self.round, "describer_id")
        if not round.awaits_clue:
            return
        if not skips_left(sitting, player):
            raise Refused("You have no skips left.", reason="no_skips")
        player.skips += 1
        round.lapse = Round.Lapse.SKIPPED
        _record(sitting, round, "lapse")


class MakeGuess(Move):
    type: Literal["guess"] = "guess"
    round: int
    name: str

    def make(self, sitting: Sitting, player: Player) -> None:
        round = _own_round(sitting, self.round, "guesser_id")
        if round.answer:
            if round.answer != self.name:
                raise Refused("You have already guessed that one.", reason="late")
            return
        if sitting.hides_story(player):
            raise Refused("Answer the clues without the story first.", reason="bad_guess")
        if not round.clue or self.name not in sitting.story_of(player).names:
            raise Refused("Wait for the clue, then pick one of the names.", reason="bad_guess")
        if player.phase == Phase.PRACTICE:
            player.practice_answer = self.name
            return
        correct = self.name == round.target
        guess = Guess(round_id=round.pk, guesser_id=player.pk, name=self.name, correct=correct)
        guess.mode, guess.made_at, guess.void = _guess_mode(round), sitting.now, player.is_barred
        sql.append(guess)
        round.answer = self.name
        if not (round.is_check or guess.void):
            round.right += correct
            round.wrong += not correct
        _record(sitting, round, "answer", "right", "wrong")
        if not sitting.has_work(player):
            fill_set(sitting, player)


class GuessHidden(Move):
    """A guess without the story; no name means "can't tell". Its result is never shown."""

    type: Literal["hidden_guess"] = "hidden_guess"
    round: int
    name: str

    def make(self, sitting: Sitting, player: Player) -> None:
        hidden = (r for r in sitting.rounds_of(player) if r.story_hidden and r.pk == self.round)
        if (round := next(hidden, None)) is None:
            return
        if self.name and self.name not in sitting.story_of(player).names:
            raise Refused("Pick one of the names, or say that you can't tell.", reason="bad_guess")
        correct = self.name == round.target
        round.story_hidden = False
        round.solved_once = correct and not round.hidden_guesses.exists()
        sql.append(HiddenGuess(round=round, guesser=player, name=self.name, correct=correct))
        _record(sitting, round, "story_hidden", "solved_once")
        if not sitting.has_work(player):  # a second opinion, for which nobody reads the story
            leave_table(sitting, player)
            enter_lobby(sitting, player, wait=False)


class Next(Move):
    """Go on from the table named, or from none; `alone` waits for nobody."""

    type: Literal["next"] = "next"
    table: int | None
    alone: bool = False

    def make(self, sitting: Sitting, player: Player) -> None:
        if self.table != player.table_id or player.phase == Phase.FINISHED:
            return
        if sitting.has_work(player) or (sitting.expects_clue(player) and not self.alone):
            raise Refused("Finish this story's rounds first.", reason="unfinished")
        player.notice = ""
        if player.phase == Phase.PLAYING and not self.alone:
            player.ready = True
            return
        if player.phase == Phase.PLAYING:
            leave_table(sitting, player)
        if player.phase != Phase.WAITING:
            enter_lobby(sitting, player)
        if self.alone and player.phase == Phase.WAITING:
            player.deadline, sitting.going_alone = sitting.now, player


class Stay(Move):
    """Ask for more time, to think or to wait."""

    type: Literal["stay"] = "stay"

    def make(self, sitting: Sitting, player: Player) -> None:
        if can_stay(sitting, player):
            player.deadline = sitting.after(EXTENSION_SECONDS)
            player.extensions += 1


class ReportStory(Move):
    type: Literal["report"] = "report"
    table: int
    reason: Report.Reason

    def make(self, sitting: Sitting, player: Player) -> None:
        if self.table != player.table_id or player.story_id is None:
            return
        if player.reports >= REPORTS_PER_GAME:
            raise Refused("You cannot report more stories, but you can leave.", reason="no_reports")
        player.reports += 1
        sql.append(Report(story_id=player.story_id, player_id=player.pk, reason=self.reason))
        if Story.objects.filter(pk=player.story_id, status=Story.Status.ACTIVE).exists():
            set_story_status(story_id=player.story_id, status=Story.Status.REPORTED)
        for seated in sitting.players.values():
            leave_table(sitting, seated)
            enter_lobby(sitting, seated, wait=False)
            seated.notice = Player.Notice.REPORTED


class Leave(Move):
    type: Literal["leave"] = "leave"

    def make(self, sitting: Sitting, player: Player) -> None:
        if player.phase not in (Phase.NO_WORK, Phase.FINISHED):
            player.left_early = sitting.study.hands_out_work
        if player.phase == Phase.PLAYING:
            leave_table(sitting, player)
        player.phase, player.deadline = Phase.FINISHED, None


def skips_left(sitting: Sitting, player: Player) -> int:
    return max(0, sitting.study.skips_per_game - player.skips) if player.table_id else 0


def can_stay(sitting: Sitting, player: Player) -> bool:
    """Only when time is short, so that a repeated request is not counted twice."""
    soon = player.deadline is not None and player.deadline < sitting.after(EXTENSION_SECONDS / 2)
    return soon and extensions_left(sitting, player) > 0


def extensions_left(sitting: Sitting, player: Player) -> int:
    waited = (sitting.now - player.clock_since).total_seconds()
    if player.clock == Player.Clock.WAITING and player.wait_left < waited + EXTENSION_SECONDS:
        return 0  # it would not be paid
    return EXTENSIONS_PER_GAME - player.extensions


def _own_round(sitting: Sitting, round_id: int, role: str) -> Round:
    for round in sitting.rounds_of(sitting.actor):
        if round.pk == round_id and getattr(round, role) == sitting.actor.pk:
            return round
    raise Refused("That round is over, or it is not yours.", reason="late")


def _record(sitting: Sitting, round: Round, *fields: str) -> None:
    sql.update(round, *fields)
    sitting.round_changed = True
    sitting.actor.deadline = None  # every move restarts the player's clock


def _guess_mode(round: Round) -> str:
    if round.is_check:
        return Guess.Mode.CHECK
    if round.right or round.wrong:
        return Guess.Mode.RECHECK
    return Guess.Mode.LIVE if round.deal_id == round.table_id else Guess.Mode.REPLAY
