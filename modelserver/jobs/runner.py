"""The steps of a job: train, score, report. An attempt skips those that an earlier one stored."""

import json
import logging
import socket
from pathlib import Path

from django.conf import settings
from django.db.models.functions import Now

from crowd.errors import Refused
from modelserver.jobs import files
from modelserver.jobs.attempt import Attempt, Setback, Stopped, attempt_at, claim
from modelserver.jobs.checkpoints import Checkpoints
from modelserver.jobs.commands import run_command
from modelserver.jobs.models import Job
from modelserver.jobs.services import put_back
from modelserver.settings import DEFAULT_ENCODER
from modelserver.training.layout import CARD, CONFIG
from modelserver.training.provenance import code_version
from releases.services import copy_release

logger = logging.getLogger(__name__)

RUN, RELEASE = "run", "release"  # folders of the attempt


def run_next_job() -> None:
    if job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        run_job(job.pk)


def run_job(job_id: int) -> None:
    if not (job := claim(job_id)):
        return
    with attempt_at(job) as attempt:
        try:
            attempt.save(**_outcome(attempt))
        except Stopped:  # the row is still ours only if we are shutting down
            put_back(job_id, attempt.row)
    if ended := Job.objects.filter(pk=job_id).exclude(status__in=Job.UNFINISHED).first():
        files.remove_leftovers(ended)


def _outcome(attempt: Attempt) -> dict[str, object]:
    try:
        _take_steps(attempt)
    except Stopped:
        raise
    except Setback as error:
        # The job now falls silent and so is queued again, which gives the trouble time to pass.
        attempt.log.add(str(error))
        return {"error": str(error)}
    except Exception as error:
        if not isinstance(error, Refused):
            logger.exception("Job %s failed", attempt.job.pk)
        return {"finished_at": Now(), **attempt.job.ending(str(error))}
    return {"finished_at": Now(), "status": Job.Status.SUCCEEDED, "progress": 1}


def _take_steps(attempt: Attempt) -> None:
    job, run = attempt.job, attempt.folder / RUN
    trained_at = 0.2 if job.thorough else 0.9
    attempt.log.add(f"Attempt {job.attempt}, on {socket.gethostname()}.")
    pretrain = {f"pretrain-{one.pk}": one for one in job.pretrain.select_related("study")}
    for folder, release in {RELEASE: job.release, **pretrain}.items():
        attempt.transfer(copy_release, release=release, folder=attempt.folder / folder)
    if job.run:
        attempt.transfer(files.unpack_run, job, run)
        _point_at_our_data(run)
    else:
        _train(attempt, run, sorted(pretrain), span=(0, trained_at))
    if "test" not in job.results:
        _score(attempt, span=(trained_at, trained_at))
    _report(attempt, run, span=(trained_at, 0.99))


def _point_at_our_data(run: Path) -> None:
    """A thorough report trains on the files that the run names, in an earlier attempt's folder."""
    config = json.loads((run / CONFIG).read_bytes())
    sources, earlier = config["data"], Path(config["data"]["data"][0]).parent

    def moved(path: str) -> str:
        return str(run.parent / Path(path).relative_to(earlier))

    sources |= {kind: list(map(moved, sources[kind])) for kind in ("data", "pretrain")}
    sources["files"] = {moved(path): sha256 for path, sha256 in sources["files"].items()}
    (run / CONFIG).write_text(json.dumps(config))


def _train(attempt: Attempt, run: Path, pretrain: list[str], span: tuple[float, float]) -> None:
    job = attempt.job
    # The first attempt fixes the encoder, since the next worker may have another default.
    encoder = job.encoder or settings.JOB_ENCODER or DEFAULT_ENCODER
    attempt.save(encoder=encoder, code_version=code_version())
    arguments = ["train", "--task", "ann", "--data", RELEASE, "--out", RUN]
    for name, value in job.training_settings().items():
        arguments += [f"--{name}={one}" for one in (value if name == "without" else [value])]
    arguments += [f"--pretrain={folder}" for folder in pretrain]
    checkpoints = Checkpoints(attempt, run)
    checkpoints.restore()
    result = run_command(
        attempt,
        arguments,
        span=span,
        processes=settings.JOB_GPUS,
        meanwhile=checkpoints.store_if_new,
    )
    attempt.save(
        **attempt.transfer(files.store_run, job, run),
        card=(run / CARD).read_text(encoding="utf-8"),
        results={"train": result},
        setbacks=0,
    )


def _score(attempt: Attempt, span: tuple[float, float]) -> None:
    job, result = attempt.job, None
    if job.release.contents["splits"].get("test", {}).get("expressions"):
        result = run_command(attempt, ["evaluate", RUN, "--data", RELEASE], span=span)
    attempt.save(results=job.results | {"test": result}, accuracy=result and result["accuracy"])


def _report(attempt: Attempt, run: Path, span: tuple[float, float]) -> None:
    job, arguments = attempt.job, ["report", RUN, "--data", RELEASE]
    arguments += [f"--name={job}, {job.release}"]
    if settings.JOB_LITBANK:
        arguments += ["--coreference", str(Path(settings.JOB_LITBANK).resolve())]
    arguments += ["--thorough"] if job.thorough else []
    run_command(attempt, arguments, span=span)
    attempt.save(
        report_data=attempt.transfer(files.store_path, job, "reports", run / "report.json"),
        report_page=attempt.transfer(files.store_path, job, "reports", run / "report.html"),
    )
