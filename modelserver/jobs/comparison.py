"""Jobs side by side. Those that differ only in their seed are one setting."""

import json
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from crowd.errors import Refused
from modelserver.jobs.models import Job, describe
from modelserver.report.pages import FORMAT, render_comparison


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None  # of the sample, which takes two seeds
    lowest: float
    highest: float
    seeds: int


@dataclass(frozen=True)
class Setting:
    label: str  # what sets it apart from the others
    settings: dict[str, Any]
    jobs: list[int]
    test: Spread | None
    validation: Spread | None


def find_jobs(ids: Collection[int]) -> list[Job]:
    found = Job.objects.filter(pk__in=ids).defer("log", "card").order_by("pk")
    jobs = list(found.select_related("release__study").prefetch_related("pretrain__study"))
    if missing := set(ids) - {job.pk for job in jobs}:
        raise Refused(f"There is no job {min(missing)}.", reason="unknown")
    return jobs


def compare_jobs(jobs: Sequence[Job]) -> list[Setting]:
    """Of those that succeeded."""
    groups: defaultdict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        if job.status == Job.Status.SUCCEEDED:
            groups[json.dumps(_settings_of(job))].append(job)
    every = [_settings_of(group[0]) for group in groups.values()]
    settings = []
    for own, group in zip(every, groups.values(), strict=True):
        apart = [name for name in own if any(other[name] != own[name] for other in every)]
        label = describe({name: own[name] for name in apart or ["model"]})
        # A seed that ran twice counts once, or the spread would look smaller than it is.
        seeds = {job.seed: job for job in group}.values()
        test = _spread([job.accuracy for job in seeds])
        validation = _spread([job.results.get("train", {}).get("validation") for job in seeds])
        settings.append(Setting(label, own, [job.pk for job in group], test, validation))
    return settings


def comparison_page(jobs: Sequence[Job]) -> str:
    """Their reports side by side, as one HTML file."""
    labels = {pk: setting.label for setting in compare_jobs(jobs) for pk in setting.jobs}
    reports = {
        f"{job}: {labels[job.pk]}, seed {job.seed}": _read_report(job)
        for job in jobs
        if job.report_data and job.pk in labels
    }
    if not reports:
        raise Refused("None of these jobs has a report.", reason="no_report")
    return render_comparison(reports)


def _read_report(job: Job) -> dict[str, Any]:
    with job.report_data.open("rb") as file:
        report = json.load(file)
    if report["format"] != FORMAT:
        raise Refused(f"{job} has a report of another format.", reason="no_report")
    return report


def _settings_of(job: Job) -> dict[str, Any]:
    return {
        "release": str(job.release),
        "pretrain": sorted(map(str, job.pretrain.all())),
        **{name: getattr(job, name) for name in Job.VARIED if name != "seed"},
        "code_version": job.code_version,
    }


def _spread(accuracies: list[float | None]) -> Spread | None:
    if not (known := [one for one in accuracies if one is not None]):
        return None
    sd = statistics.stdev(known) if len(known) > 1 else None
    return Spread(statistics.mean(known), sd, min(known), max(known), len(known))
