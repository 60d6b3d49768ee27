"""All that one player's browser is told. Nothing here may hint at a target still to be guessed."""

import random
from typing import Any

from crowd.money.amounts import money
from game.models import Player, Round
from game.moves import extensions_left, skips_left
from game.sitting import Sitting

View = dict[str, Any]


def view_of(sitting: Sitting, player: Player) -> View:
    study, partner = sitting.study, sitting.partner_of(player)
    rounds = sitting.rounds_of(player)
    points = sitting.points_in_hand(player)
    view: View = {
        "version": max(player.version, partner.version if partner else 0),
        "phase": player.phase,
        "notice": player.notice,
        "score": player.score + points,
        "stories_done": player.stories_done,
        "stories_per_game": player.stories_due,
        "earned": money(player.earned, study.currency) if player.earned else None,
        "seconds_left": player.deadline and (player.deadline - sitting.now).total_seconds(),
        "extensions_left": extensions_left(sitting, player),
        "table": player.table_id,
    }
    if rounds:
        story = sitting.story_of(player)
        shuffler = random.Random(f"{player.name_seed}/{player.story_id}")
        view |= {
            "names": shuffler.sample(story.names, len(story.names)),
            "max_story_words": study.max_story_words,
            "skips_left": skips_left(sitting, player),
            "points": points,
            "partner": partner and ("online" if partner.address else "offline"),
            "ready": player.ready,
            "rounds": [_round_view(round, player) for round in rounds],
        }
        if sitting.hides_story(player):
            view["rounds"] = [_round_view(round, player) for round in rounds if round.story_hidden]
        else:
            view["story"] = story.text
    return view


def _round_view(round: Round, player: Player) -> View:
    describing = round.describer_id == player.pk
    return {
        "id": round.pk,
        "role": "describe" if describing else "guess",
        "state": _state(round),
        "clue": round.clue,
        "answer": round.answer,
        "target": round.target if describing or round.answer else None,
    }


def _state(round: Round) -> str:
    if round.lapse:
        return round.lapse
    if not round.clue:
        return "needs_clue"
    if round.story_hidden:
        return "needs_hidden_guess"
    if round.answer:
        return "right" if round.answer == round.target else "wrong"
    return "needs_guess" if round.guesser_id else "stored"
