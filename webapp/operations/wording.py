"""Each check's name, what its failure means for workers, and what to do about it."""

from typing import NamedTuple


class Wording(NamedTuple):
    title: str
    effect: str
    remedy: str


LOG = "Look for the cause in the log."
NO_DEADLINES = "Stories that people abandon are not handed out again."
NO_DUTIES = "Bonuses, payments and recruiting wait, and catch up afterwards."
NO_MODEL = (
    "People can still write and play. The demo does not answer. The model’s guesses and the "
    "bonuses for hard clues wait, and catch up afterwards."
)

WORDING = {
    "database": Wording(
        "The database",
        "Nobody can write or play. Whatever was acknowledged is safe.",
        "Start it; Epithet reconnects by itself. After an upgrade, run “epithet migrate”.",
    ),
    "game": Wording(
        "The game service",
        "Pages load, but players’ moves get no answer.",
        "Pause recruiting, and restart the web processes. Games go on where they were.",
    ),
    "redis": Wording(
        "Redis",
        f"People can still write and play, but may see a partner’s move late. {NO_DUTIES}",
        "Start Redis. It holds nothing that is needed, and everything reconnects by itself.",
    ),
    "worker": Wording(
        "The default Celery worker",
        f"People can still write and play. {NO_DEADLINES} {NO_DUTIES}",
        "Run “docker compose up -d worker” or start the worker for the queue “default”.",
    ),
    "beat": Wording(
        "Celery beat",
        f"People can still write and play. {NO_DEADLINES} {NO_DUTIES}",
        "Run “docker compose up -d beat” or “celery --app webapp beat”.",
    ),
    "train": Wording(
        "The training worker",
        "A training job is waiting. Writers and players are not affected.",
        "Run “docker compose up -d model-worker” or “celery --app webapp worker --queues train”.",
    ),
    "infer": Wording(
        "The inference worker",
        NO_MODEL,
        "Run “docker compose up -d infer-worker” or start the worker for the queue “infer”.",
    ),
    "guess_expressions": Wording(
        "The published model’s guessing",
        NO_MODEL,
        "Look for the cause under “Published model”, and in the log.",
    ),
    "sweep": Wording(
        "The sweep of deadlines",
        f"People can still play. {NO_DEADLINES}",
        f"{LOG} If Celery is only busy, start a worker with “--queues sweep”.",
    ),
    "assess_studies": Wording(
        "Quality control", "Careless players go unnoticed, and bonuses may wait.", LOG
    ),
    "screen_all": Wording("Screening", "New stories do not reach the review queue.", LOG),
    "settle_studies": Wording(
        "Settling of work", "Bonuses are not booked, and abandoned places are not freed.", LOG
    ),
    "tend_postings": Wording(
        "Recruiting and paying",
        "Prolific hears of no new places, pauses, approvals or payments.",
        f"{LOG} If you must stop recruiting now, do it on Prolific’s site.",
    ),
    "erase_what_is_due": Wording("Erasure", "Personal data is kept longer than promised.", LOG),
}
