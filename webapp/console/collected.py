"""Stories and rounds, as they came in."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from unfold.admin import TabularInline
from unfold.decorators import display

from game.models import Guess, ModelGuess, RefusedClue, Round
from stories.models import Story
from webapp.console.base import ConsoleAdmin


@display(description="Status", label={"verified": "success", "guessed wrong": "danger"})
def round_status(round: Round) -> str:
    if round.lapse or not round.clue:
        return round.lapse or "being described"
    if round.held:
        return "describer barred"
    if round.doubt and round.right > round.wrong:
        return "awaiting a recheck"
    if round.right == round.wrong:
        return "imported" if round.imported else "awaiting a guess"
    return "verified" if round.right > round.wrong else "guessed wrong"


class Listed(TabularInline):
    can_delete = False
    hide_title = True
    extra = max_num = 0


class RoundInline(Listed):
    model = Round
    fields = readonly_fields = ["target", "clue", round_status, "right", "wrong"]


class GuessInline(Listed):
    model = Guess
    fields = readonly_fields = ["name", "correct", "mode", "guesser", "made_at"]


class ModelGuessInline(Listed):
    model = ModelGuess
    fields = readonly_fields = ["name", "correct", "judge", "saw_story"]


class RefusedClueInline(Listed):
    model = RefusedClue
    fields = readonly_fields = ["text", "reason", "made_at"]


@admin.register(Story)
class StoryAdmin(ConsoleAdmin):
    list_display = ["opening", "characters", "study", "status", "split", "verified"]
    list_filter = ["study", "status", "split"]
    linked_by = ["writer"]
    list_select_related = ["study"]
    search_fields = ["text", "=public_id"]
    ordering = ["-pk"]
    fields = readonly_fields = [
        *("text", "characters", "status", "study", "public_id", "writer", "split", "created_at")
    ]
    inlines = [RoundInline]
    change_form_outer_before_template = "console/story.html"

    @admin.display(description="Story")
    def opening(self, story: Story) -> str:
        return Truncator(story.text).chars(80)

    @admin.display(description="Names")
    def characters(self, story: Story) -> str:
        return ", ".join(story.names)


@admin.register(Round)
class RoundAdmin(ConsoleAdmin):
    list_display: list[Any] = ["__str__", "target", round_status, "right", "wrong", "story"]
    list_filter = ["study", "imported", "recheck"]
    search_fields = ["clue"]
    ordering = ["-pk"]
    fields = readonly_fields = [
        *("clue", "target", round_status, "story", "story_text", "describer", "clue_at", "recheck")
    ]
    inlines = [GuessInline, ModelGuessInline, RefusedClueInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Round]:
        return super().get_queryset(request).select_related("story")

    @admin.display(description="Text")
    def story_text(self, round: Round) -> str:
        return round.story.text
