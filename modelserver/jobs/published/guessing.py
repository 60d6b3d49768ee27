"""Has the live model guess the clues that it has not, the newest first."""

import logging
import time

from cachetools import TTLCache

from game.judging import Unguessed, look_below, record_guesses, unguessed_in
from game.models import Round
from modelserver.jobs.published.engine import Loaded, engine
from modelserver.jobs.published.models import PublishedModel, live_model
from modelserver.serving.messages import Query
from modelserver.serving.process import ServingError

logger = logging.getLogger(__name__)

SHIFT_SECONDS = 10  # of catching up, after which the duty ends and shows its pulse
STORIES_A_WRITE = 20
SKIP_SECONDS = 600  # a story that the model fails on must not hold up the others


class Guessing:
    """Each pass looks at the newest rounds, and at one stretch on a walk round all the others."""

    def __init__(self) -> None:
        self.below: int | None = None
        self.skipped: TTLCache[int, None] = TTLCache(10_000, SKIP_SECONDS)

    def __call__(self) -> None:
        until = time.monotonic() + SHIFT_SECONDS
        while model := live_model():
            loaded = _load(model)
            if not (loaded and self._guess_some(model, loaded, until)) or time.monotonic() > until:
                return
        engine.stop()

    def _guess_some(self, model: PublishedModel, loaded: Loaded, until: float) -> bool:
        newest, end = look_below(model, None, skip=self.skipped)
        older: list[int] = []
        if below := self.below or end:
            older, end = look_below(model, below, skip=self.skipped)
        self.below = below if older else end
        stories, guesses = (newest + older)[:STORIES_A_WRITE], []
        for unguessed in unguessed_in(model, stories):
            guesses += self._guess(loaded, unguessed)
            if time.monotonic() > until or not loaded.process.is_alive:
                break
        record_guesses(judge=model, guesses=guesses)
        return bool(guesses) and loaded.process.is_alive

    def _guess(self, loaded: Loaded, unguessed: Unguessed) -> list[tuple[Round, str, bool]]:
        story, rounds = unguessed.story, unguessed.rounds
        query = Query(story=story.text, names=story.names, descriptions=[r.clue for r in rounds])
        try:
            answers = engine.ask(loaded, query).result().answers
        except ServingError as error:
            logger.warning("The model failed on story %s: %s", story.pk, error)
            self.skipped[story.pk] = None
            return []
        seen = loaded.has_seen(story.text)
        return [(round, answer.name, seen) for round, answer in zip(rounds, answers, strict=True)]


def _load(model: PublishedModel) -> Loaded | None:
    """The admin is told why it does not load. None then, and if it was stopped meanwhile."""
    loading = engine.load(model.job)
    error = loading.exception()
    if loading is not engine.loading:
        return None
    if (problem := str(error or "")) != model.problem:
        PublishedModel.objects.filter(pk=model.pk, is_live=True).update(problem=problem)
        if error:
            logger.error("%s does not load. %s", model, problem)
    return None if error else loading.result()


guess_expressions = Guessing()
