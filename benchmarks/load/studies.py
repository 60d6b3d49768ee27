"""The study that the benchmarks use: default settings, a budget, and a posting for players."""

from crowd.models import Origin, Posting, Role, Source
from crowd.services import ensure_study
from webapp.rehearsal.admin import publish_postings

AMPLE_BUDGET = 500_000_000


def post_study(slug: str, *, stories: int, site: str, **settings: object) -> Posting:
    """Its recruiter is another site, so the ledger is written and nobody is called."""
    paid = {"recruiter": Source.EXTERNAL, "budget": AMPLE_BUDGET, "contact": "Nobody"}
    study = ensure_study(slug=slug, origin=Origin.BOT, target_stories=stories, **paid, **settings)
    return publish_postings(study, site)[Role.PLAY]
