import asyncio
import random
from unittest.mock import AsyncMock, Mock

import pytest

from webapp.rehearsal.habits import Habits
from webapp.rehearsal.players import PlayerBot


@pytest.mark.parametrize(
    ("hints", "asked"), [(0, []), (1, ["the cook"]), (3, ["the", "the co", "the cook"])]
)
def test_hints_are_for_ever_more_of_the_clue_and_share_its_time(hints, asked, monkeypatch):
    monkeypatch.setattr(asyncio, "sleep", sleep := AsyncMock())
    bot = PlayerBot(Mock(), Mock(), random.Random(1), 0, Habits(hints=hints))
    bot.connection = AsyncMock()
    asyncio.run(bot._type("the cook", seconds=6))
    assert [call.args[0] for call in bot.connection.ask_for_hint.await_args_list] == asked
    assert sum(call.args[0] for call in sleep.await_args_list) == 6
