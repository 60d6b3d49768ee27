"""Moves players along: from a table to the lobby, and from there to a partner or solo work."""

from collections import Counter

from game import queues, waiting
from game.dealing import deal_control, deal_new_rounds, deal_stored_clues, leave_table, rng
from game.models import Player
from game.sitting import SLACK, Sitting

Phase = Player.Phase


def advance(sitting: Sitting) -> None:
    """Do all that is due. Tables are cleared before any is dealt, which keeps the lock order."""
    players = list(sitting.players.values())
    stay_together = len(players) == 2 and all(p.ready and p.address for p in players)
    _set_deadlines(sitting)  # a move that came just in time saves the one who waited for it
    for player in players:
        if player.phase == Phase.PLAYING and _is_overdue(sitting, player) and not stay_together:
            _time_out(sitting, player)
    for player in players:
        if player.ready and (stay_together or player.partner_id is None):
            leave_table(sitting, player)
            enter_lobby(sitting, player)
    if stay_together and all(player.phase == Phase.WAITING for player in players):
        _continue_together(sitting, players)
    for player in players:
        if player.phase == Phase.WAITING:
            _find_work(sitting, player)
    _set_deadlines(sitting)


def enter_lobby(sitting: Sitting, player: Player, *, wait: bool = True) -> None:
    if player.stories_done >= player.stories_due:
        player.phase = Phase.FINISHED
    else:
        player.phase = Phase.WAITING
        player.deadline = sitting.after(waiting.lobby_wait(sitting, player) if wait else 0)


def _is_overdue(sitting: Sitting, player: Player) -> bool:
    if player.deadline is None:
        return False
    may_be_moving = player.phase == Phase.PLAYING and player is not sitting.heard_from
    return player.deadline <= (sitting.now - SLACK if may_be_moving else sitting.now)


def _time_out(sitting: Sitting, player: Player) -> None:
    kept_waiting = player.blocked
    leave_table(sitting, player)
    if kept_waiting:
        enter_lobby(sitting, player, wait=False)
        player.notice = Player.Notice.PARTNER_SLOW


def _continue_together(sitting: Sitting, pair: list[Player]) -> None:
    """A full backlog parts nobody: each new pair would add a spot check to it."""
    if sitting.study.hands_out_work and all(p.wait_left and not p.trust for p in pair):
        deal_new_rounds(sitting, pair)


def _find_work(sitting: Sitting, player: Player) -> None:
    study, overdue = sitting.study, _is_overdue(sitting, player)
    if not player.address:
        if overdue:
            player.phase, player.deadline = Phase.AWAY, None
        return
    if player.trust and _deal_check(sitting, player):
        return
    alone = player is sitting.going_alone or player.is_barred or not player.wait_left
    if study.hands_out_work and not alone:
        # Each new pair costs a spot check, which a pair for a story or two does not repay.
        is_late = 2 * player.stories_done >= player.stories_due
        if (is_late or queues.backlog_is_full(study)) and _deal_guesses(sitting, player):
            return
        if _pair_up(sitting, player):
            return
        if not overdue and _worth_waiting(sitting, player):
            return
    _start_solo(sitting, player)


def _start_solo(sitting: Sitting, player: Player) -> None:
    study = sitting.study
    if study.hands_out_work and (
        _deal_guesses(sitting, player) or deal_new_rounds(sitting, [player])
    ):
        return
    # Work that another transaction has locked is still there when the sweep comes back.
    if not queues.work_remains(study, player.pk):
        player.phase, player.deadline = Phase.NO_WORK, None


def _deal_guesses(sitting: Sitting, player: Player) -> bool:
    study = sitting.study
    if rng.random() < study.check_share and _deal_check(sitting, player):
        return True
    if rng.random() < study.hidden_share and deal_control(sitting, player, "solved_once"):
        return True
    return deal_stored_clues(sitting, player)


def _deal_check(sitting: Sitting, player: Player) -> bool:
    """Checks never run out, so the end of the real work ends them too, but for one in doubt."""
    study = sitting.study
    worth_it = player.trust == Player.Trust.DOUBTED or queues.work_remains(study, player.pk)
    return study.hands_out_work and worth_it and deal_control(sitting, player, "check")


def _pair_up(sitting: Sitting, player: Player) -> bool:
    met = Counter(player.partners)
    too_often = [pk for pk in met if met[pk] >= sitting.study.pairings_per_pair]
    other = queues.lock_waiting_player.first(player.study_id, *sitting.players, *too_often)
    if other is None:
        return False
    sitting.admit(other)
    if not deal_new_rounds(sitting, [player, other]):
        return False
    player.partners, other.partners = [*player.partners, other.pk], [*other.partners, player.pk]
    return True


def _worth_waiting(sitting: Sitting, player: Player) -> bool:
    """Company is judged on entering, so that a wait which has begun runs as the page said."""
    has_begun = (
        player.clock == Player.Clock.WAITING and not sitting.as_loaded[player.pk]["table_id"]
    )
    company = has_begun or waiting.partner_is_likely(sitting, player)
    return bool(company and queues.next_story(sitting.study, player.pk, lock=False))


def _set_deadlines(sitting: Sitting) -> None:
    for player in sitting.players.values():
        if player.phase != Phase.PLAYING:
            continue
        blocked = player.ready or (sitting.expects_clue(player) and not sitting.has_work(player))
        news = blocked != player.blocked or (blocked and _partner_came_or_went(sitting, player))
        if player.deadline is None or news:
            seconds = waiting.patience(sitting, player) if blocked else sitting.study.turn_seconds
            player.blocked, player.deadline = blocked, sitting.after(seconds)


def _partner_came_or_went(sitting: Sitting, player: Player) -> bool:
    partner = sitting.partner_of(player)
    if partner is None:
        return False
    return bool(partner.address) != bool(sitting.as_loaded[partner.pk]["address"])
