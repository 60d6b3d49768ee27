"""Draws reports as HTML files that stand alone and hold no script."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from modelserver.analysis.intervals import difference
from modelserver.report import wording
from modelserver.report.charts import line_chart

FORMAT = 1
Report = Mapping[str, Any]


def render_report(report: Report) -> str:
    stages: dict[str, list[Any]] = {}
    for step, epoch in enumerate(report["history"], start=1):
        stages.setdefault(epoch["stage"], []).append({**epoch, "step": step})
    amounts = [
        (point["examples"], *(point["accuracy"][part] for part in ("value", "low", "high")))
        for point in report["amounts"]["points"]
    ]
    return _render(
        "report.html",
        **report,
        curves=_curves(stages),
        amounts_chart=line_chart({"accuracy": list(amounts)}, shares=True, log_x=True),
    )


def render_comparison(reports: Mapping[str, Report]) -> str:
    first = next(iter(reports.values()))
    runs = [
        {**report, "label": label, "lead": _lead(report, first), "facts": wording.facts(report)}
        for label, report in reports.items()
    ]
    histories = {
        label: [{**epoch, "step": step} for step, epoch in enumerate(report["history"], start=1)]
        for label, report in reports.items()
    }
    subsets: dict[str, dict[str, dict[str, Any]]] = {}
    for run in runs:
        for division, rows in run["subsets"].items():
            for row in rows:
                subsets.setdefault(division, {}).setdefault(row["label"], {})[run["label"]] = row
    names = dict.fromkeys(name for run in runs for name in run["facts"])
    return _render(
        "comparison.html",
        runs=runs,
        same_data=all(run["lead"] for run in runs),
        differing=[name for name in names if len({run["facts"].get(name) for run in runs}) > 1],
        curves=_curves(histories),
        subsets=subsets,
    )


def _lead(report: Report, first: Report) -> Any:
    """Only runs that answered the same expressions can be compared pair by pair."""
    if report["data"]["fingerprint"] != first["data"]["fingerprint"]:
        return None
    stories = [number for number, marks in enumerate(first["marks"]) for _ in marks]
    own, other = ([mark == "1" for mark in "".join(one["marks"])] for one in (report, first))
    return difference(own, other, stories)


def _curves(histories: Mapping[str, list[Any]]) -> dict[str, Any]:
    return {
        measure: line_chart(
            {
                label: [(epoch["step"], epoch[measure]) for epoch in epochs]
                for label, epochs in histories.items()
            },
            shares=measure == "validation",
        )
        for measure in ("loss", "validation")
    }


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["wording"] = wording
    environment.filters |= {
        "percent": "{:.1%}".format,
        "points": lambda share: f"{share * 100:+.1f}".replace("-", "−"),
        "number": "{:,}".format,
    }
    return environment
