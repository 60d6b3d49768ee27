"""Stories and rounds, as they came in. Decisions about them go through `/api/decisions/`."""

from django_filters import rest_framework as filters
from rest_framework import serializers, viewsets

from game.models import Guess, ModelGuess, RefusedClue, Round
from stories.models import Story
from webapp.console.collected import round_status
from webapp.console.filters import by_id


class StorySerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    writer = serializers.CharField(allow_null=True, help_text="A pseudonym.")
    names = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Story
        fields = [
            *("id", "public_id", "study", "text", "names", "writer"),
            *("status", "split", "verified", "created_at"),
        ]


class StoryFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    writer = filters.CharFilter("writer__pseudonym")
    search = filters.CharFilter("text", "icontains")

    class Meta:
        model = Story
        fields = ["public_id", "status", "split"]


class StoryViewSet(viewsets.ReadOnlyModelViewSet):
    """Stories, newest first. One that is held for review has the status `reported`."""

    queryset = Story.objects.select_related("study", "writer").order_by("-pk")
    serializer_class = StorySerializer
    filterset_class = StoryFilter


class GuessSerializer(serializers.ModelSerializer):
    guesser = serializers.CharField(help_text="A pseudonym.")

    class Meta:
        model = Guess
        fields = ["name", "correct", "mode", "guesser", "made_at"]


class ModelGuessSerializer(serializers.ModelSerializer):
    judge = serializers.CharField(help_text="The published model's name.")

    class Meta:
        model = ModelGuess
        fields = ["name", "correct", "judge", "saw_story"]


class RefusedClueSerializer(serializers.ModelSerializer):
    class Meta:
        model = RefusedClue
        fields = ["text", "reason", "made_at"]


class RoundSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    describer = serializers.CharField(allow_null=True, help_text="A pseudonym.")
    status = serializers.SerializerMethodField()
    guesses = GuessSerializer(many=True)
    model_guesses = ModelGuessSerializer(many=True)
    refused_clues = RefusedClueSerializer(many=True)

    class Meta:
        model = Round
        fields = [
            *("id", "study", "story", "target", "clue", "clue_at", "describer", "status"),
            *("imported", "right", "wrong", "guesses", "model_guesses", "refused_clues"),
        ]

    def get_status(self, round: Round) -> str:
        return round_status(round)


class RoundFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    story = by_id()
    describer = filters.CharFilter("describer__participant__pseudonym")
    imported = filters.BooleanFilter()
    search = filters.CharFilter("clue", "icontains")


class RoundViewSet(viewsets.ReadOnlyModelViewSet):
    """Rounds with their guesses, newest first."""

    queryset = (
        Round.objects.select_related("study", "describer__participant")
        .prefetch_related("guesses__guesser__participant", "model_guesses__judge", "refused_clues")
        .order_by("-pk")
    )
    serializer_class = RoundSerializer
    filterset_class = RoundFilter
