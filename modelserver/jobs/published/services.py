from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Study
from modelserver.jobs.models import Job
from modelserver.jobs.published.models import PublishedModel


def publish(*, job: Job, studies: Sequence[Study], is_public: bool = False) -> PublishedModel:
    """Put the run in service, in place of any other. A repeat only sets the studies and switch."""
    if job.status != Job.Status.SUCCEEDED:
        raise Refused(f"{job} has not succeeded, so it has no run to publish.", reason="no_run")
    try:
        with transaction.atomic():
            for other in PublishedModel.objects.filter(is_live=True).exclude(job=job):
                withdraw(model=other)
            own = PublishedModel.objects.filter(job=job).select_for_update(no_key=True).first()
            model = own or PublishedModel(
                job=job, name=f"{job.model}-job-{job.pk}", trained_on=str(job.release)
            )
            if not model.is_live:
                model.is_live, model.published_at = True, timezone.now()
            model.is_public = is_public
            model.save()
            model.studies.set(studies)
    except IntegrityError:
        raise Refused("Somebody else published a model at the same moment; try again.") from None
    return model


@transaction.atomic
def withdraw(*, model: PublishedModel) -> None:
    """Its guesses stay, and so do the marks and bonuses that rest on them."""
    PublishedModel.objects.filter(pk=model.pk).update(is_live=False, is_public=False, problem="")
    model.studies.clear()
