"""The sample study. A language model wrote and labelled its stories; no person checked them."""

from pathlib import Path

from crowd.models import Origin, Study
from releases.importing import import_stories

SLUG = "demo"
STORIES = Path(__file__).with_name("stories.jsonl")


def open_demo() -> None:
    if not Study.objects.filter(slug=SLUG).exists():
        import_stories(
            path=STORIES,
            slug=SLUG,
            origin=Origin.MODEL,
            title="Demo",
            target_stories=100,
            expressions_per_story=8,
            stories_per_game=3,
            lobby_seconds=5,
            qualification=False,
            writing_instructions="",
            playing_instructions="",
        )
