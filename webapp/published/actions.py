"""Publishing and withdrawing, from the console or the API, with their lines in the log."""

from collections.abc import Sequence

from crowd.models import Study
from modelserver.jobs.models import Job
from modelserver.jobs.published import services
from modelserver.jobs.published.models import PublishedModel
from webapp.console.actions import By
from webapp.stafflog import log_action


def publish(by: By, job: Job, studies: Sequence[Study], is_public: bool) -> PublishedModel:
    model = services.publish(job=job, studies=studies, is_public=is_public)
    slugs = ", ".join(study.slug for study in studies) or "no study"
    log_action(by, model, f"Published for {slugs}; {'open to all' if is_public else 'staff only'}.")
    return model


def withdraw(by: By, model: PublishedModel) -> None:
    if model.is_live:
        services.withdraw(model=model)
        log_action(by, model, "Withdrawn.")
