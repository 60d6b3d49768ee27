from typing import Any

from rest_framework import serializers

from modelserver.jobs.models import Job, ablation_choices
from modelserver.jobs.services import MOST_JOBS


class ReleaseField(serializers.PrimaryKeyRelatedField):
    def to_internal_value(self, data: Any) -> Any:
        """The stock field looks up whatever it is sent, such as infinity."""
        return super().to_internal_value(serializers.IntegerField().run_validation(data))


class JobSummarySerializer(serializers.ModelSerializer):
    serializer_related_field = ReleaseField
    without = serializers.ListField(
        child=serializers.ChoiceField(ablation_choices()),
        required=False,
        help_text="The parts to leave out.",
    )
    has_report = serializers.BooleanField(source="report_page", read_only=True)

    class Meta:
        model = Job
        read_only_fields = [
            *("id", "status", "attempt", "progress", "accuracy", "results", "error"),
            *("release_sha256", "code_version", "run_sha256", "created_at", "finished_at"),
        ]
        fields = [*read_only_fields, "has_report", "release", "pretrain", *Job.VARIED, "thorough"]


class JobSerializer(JobSummarySerializer):
    class Meta(JobSummarySerializer.Meta):
        read_only_fields = [*JobSummarySerializer.Meta.read_only_fields, "card", "log"]
        fields = [*JobSummarySerializer.Meta.fields, "card", "log"]


class GridSerializer(JobSummarySerializer):
    """A job's fields, with a list of values for each setting that can vary."""

    class Meta:
        model = Job
        fields = ["release", "pretrain", *Job.VARIED, "thorough"]

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name in Job.VARIED:
            fields[name] = serializers.ListField(
                child=fields[name], required=False, max_length=MOST_JOBS
            )
        return fields


class StartedSerializer(serializers.Serializer):
    jobs = JobSummarySerializer(many=True)


class ChosenSerializer(serializers.Serializer):
    job = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
        min_length=1,
        max_length=MOST_JOBS,
        help_text="The id of a job. Repeats.",
    )


class SpreadSerializer(serializers.Serializer):
    mean = serializers.FloatField()
    sd = serializers.FloatField(allow_null=True, help_text="Null for a single seed.")
    lowest = serializers.FloatField()
    highest = serializers.FloatField()
    seeds = serializers.IntegerField()


class SettingSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    settings = serializers.DictField()
    jobs = serializers.ListField(child=serializers.IntegerField())
    test = SpreadSerializer(allow_null=True)
    validation = SpreadSerializer(allow_null=True)


class ComparisonSerializer(serializers.Serializer):
    settings = SettingSerializer(many=True, help_text="Of the jobs that succeeded.")
    jobs = JobSummarySerializer(many=True)
