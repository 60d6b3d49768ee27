from pathlib import Path

from django.core.files import File

from crowd.models import Study
from modelserver.jobs.models import Job
from releases.importing import import_stories
from releases.services import make_release


def succeeded_job(trained):
    """On the study `trades`, as if the job had made that run."""
    import_stories(path=Path(trained, "stories.jsonl"), slug="trades", origin="bot")
    release = make_release(study=Study.objects.get(slug="trades"))
    job = Job.objects.create(release=release, status="succeeded")
    with Path(trained, "run.zip").open("rb") as run:
        job.run.save("run.zip", File(run))
    return job
