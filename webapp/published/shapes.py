"""What the scoring endpoint takes and gives."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, DictField, FloatField, ListField

from modelserver.serving.messages import Query
from modelserver.tasks.words import fold
from webapp.guards import limits


class StoryTextSerializer(serializers.Serializer):
    story = CharField(max_length=limits.SCORED_STORY_CHARACTERS)


class QuerySerializer(StoryTextSerializer):
    names = ListField(
        child=CharField(max_length=limits.SCORED_NAME_CHARACTERS),
        min_length=2,
        max_length=limits.SCORED_NAMES,
        help_text="The characters. One may be missing from the story, as a narrator is.",
    )
    descriptions = ListField(
        child=CharField(max_length=limits.SCORED_DESCRIPTION_CHARACTERS),
        min_length=1,
        max_length=limits.SCORED_DESCRIPTIONS,
    )
    slots = BooleanField(default=False, help_text="Also give what each word wrote to each slot.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        names = given["names"]
        if len(set(map(fold, names))) < len(names):
            raise serializers.ValidationError({"names": "Give each name only once."})
        found = Query(**given).passage().candidates
        if missing := [name for name in names if name not in found]:
            message = f"These names are not in the story: {', '.join(missing)}."
            raise serializers.ValidationError({"names": message})
        return given


class NamesSerializer(serializers.Serializer):
    names = ListField(child=CharField())


class ScoredSerializer(serializers.Serializer):
    name = CharField(help_text="The likeliest.")
    probabilities = DictField(child=FloatField(), help_text="By name.")


class SlotsSerializer(serializers.Serializer):
    words = ListField(child=CharField(), help_text="The story's, each with its leading space.")
    names = ListField(child=CharField(), allow_null=True, help_text="Null if slots have none.")
    writes = ListField(child=ListField(child=FloatField()), help_text="By word and slot, 0 to 1.")


class ScoresSerializer(serializers.Serializer):
    model = CharField()
    answers = ScoredSerializer(many=True, help_text="One for each description.")
    unmentioned = ListField(child=CharField(), help_text="A narrator's name, or a misspelt one.")
    slots = SlotsSerializer(allow_null=True, help_text="Null unless asked for, and it has slots.")
