"""A Taboo-style game in the cheapest form oTree offers: all rounds on one live page."""

import os

from otree.api import (
    BaseConstants,
    BaseGroup,
    BasePlayer,
    BaseSubsession,
    ExtraModel,
    Page,
    WaitPage,
    models,
)

WORDS = ["apple", "river", "piano", "cloud"] * (int(os.environ["TABOO_ROUNDS"]) // 4)


class C(BaseConstants):
    NAME_IN_URL = "taboo"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    step = models.IntegerField(initial=0)  # even: awaiting a clue; odd: a guess


class Player(BasePlayer):
    pass


class Message(ExtraModel):
    player = models.Link(Player)
    step = models.IntegerField()
    text = models.StringField()


class Pairing(WaitPage):
    group_by_arrival_time = True


class Game(Page):
    @staticmethod
    def js_vars(player):
        return {"seat": player.id_in_group, "pair": player.group_id}

    @staticmethod
    def live_method(player, data):
        if "hint" in data:
            return {player.id_in_group: {"type": "hint", "text": data["hint"]}}
        group, seat = player.group, player.id_in_group
        turn, guessing = divmod(group.step, 2)
        describer = 1 + turn % 2
        if turn >= len(WORDS) or (seat == describer) == bool(guessing):
            return {seat: {"type": "error"}}
        text = data["text"]
        Message.create(player=player, step=group.step, text=text)
        group.step += 1
        if guessing:
            return {
                0: {"type": "result", "turn": turn, "text": text, "correct": text == WORDS[turn]}
            }
        return {3 - seat: {"type": "clue", "turn": turn, "text": text}}


class Done(Page):
    pass


page_sequence = [Pairing, Game, Done]
