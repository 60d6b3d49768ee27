"""Keeps each player's clock, and books a story's base pay in the transaction that ends it."""

from crowd.assignments import LONGEST_PAUSE, credit_story, credit_waiting
from crowd.money.ledger import account_of
from game.models import Player
from game.sitting import Sitting

Clock, Phase = Player.Clock, Player.Phase
PRACTICE_MOVES = ("practice_answer", "practice_clue")


def keep_accounts(sitting: Sitting) -> None:
    """Most moves change nothing here: the clock is read only when what it times has changed."""
    for _, player in sorted(sitting.players.items()):
        before = sitting.as_loaded[player.pk]
        clock, moved = _clock_for(player), player.table_id != before["table_id"]
        new_story = player.stories_done != before["stories_done"]
        shows_life = _practises_slowly(sitting, player)
        if clock == player.clock and not (moved or shows_life):
            continue
        _read_clock(sitting, player, left_table=moved and before["table_id"] is not None)
        player.clock, player.clock_since = clock, sitting.now
        if new_story or shows_life or not clock:
            _book(sitting, player, new_story=new_story)


def _practises_slowly(sitting: Sitting, player: Player) -> bool:
    """The practice has no deadline, so only its moves keep a person from counting as absent."""
    before = sitting.as_loaded[player.pk]
    has_moved = any(before[name] != getattr(player, name) for name in PRACTICE_MOVES)
    seconds = (sitting.now - player.clock_since).total_seconds()
    return has_moved and seconds > sitting.study.absence_seconds / 10


def _clock_for(player: Player) -> str:
    if player.phase == Phase.WAITING or player.blocked:
        return Clock.WAITING
    return Clock.WORKING if player.phase in (Phase.PRACTICE, Phase.PLAYING) else ""


def _read_clock(sitting: Sitting, player: Player, *, left_table: bool) -> None:
    if not player.clock:
        return
    seconds = max(0.0, (sitting.now - player.clock_since).total_seconds())
    # A reported story does not count as played, so up to a story's time is paid as waiting.
    reported = left_table and player.notice == Player.Notice.REPORTED
    if reported:
        seconds = min(seconds, 60 * sitting.study.playing_minutes)
    if player.clock == Clock.WAITING or reported:
        player.unbooked_wait += seconds
        player.waited += seconds
        player.wait_left = max(0.0, player.wait_left - seconds)
        return
    if sitting.as_loaded[player.pk]["phase"] == Phase.PRACTICE:  # which has no deadline
        seconds = min(seconds, LONGEST_PAUSE)
    elif player.phase == Phase.AWAY:
        seconds = max(0.0, seconds - sitting.study.turn_seconds)
    player.unbooked_work += seconds
    player.worked += seconds


def _book(sitting: Sitting, player: Player, *, new_story: bool) -> None:
    with account_of(player.assignment_id) as account:
        own = account.assignment
        if own.is_active:
            own.seconds += player.unbooked_work + player.unbooked_wait
            own.seen_at = sitting.now
            credit_waiting(account, player.unbooked_wait)
            if new_story:
                credit_story(account)
    player.earned, player.unbooked_work, player.unbooked_wait = own.earned, 0, 0
