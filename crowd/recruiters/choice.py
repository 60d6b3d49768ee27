from crowd.models import Source, Study
from crowd.recruiters.base import Recruiter
from crowd.recruiters.external import External
from crowd.recruiters.prolific.recruiter import Prolific, StandIn

RECRUITERS: dict[str, type[Recruiter]] = {
    Source.OPEN: Recruiter,
    Source.EXTERNAL: External,
    Source.PROLIFIC: Prolific,
    Source.STAND_IN: StandIn,
}


def recruiter_of(study: Study) -> Recruiter:
    return RECRUITERS[study.recruiter](study)
