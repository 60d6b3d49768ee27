"""What is stored about participants. A test holds this list to the models."""

from dataclasses import dataclass

from crowd.models import Study

ADMINS, REVIEWERS = "Admins", "Admins and reviewers"
KEPT = "Until you delete the installation"


@dataclass(frozen=True)
class Holding:
    what: str
    seen_by: str
    published: str
    kept: str
    tables: list[str]


def inventory(study: Study) -> list[Holding]:
    return (_of_recruited(study) if study.is_recruited else []) + _of_everyone(study)


def _of_recruited(study: Study) -> list[Holding]:
    after = f"{study.retention_days} days after the work"
    return [
        Holding(
            "The recruiter's ids for the person and their submission",
            ADMINS,
            "No",
            f"Erased {after}, or sooner on request, once all is paid and answered",
            ["crowd.Participant", "crowd.Assignment"],
        ),
        Holding(
            "A keyed hash of the person's id, which recognises a second visit",
            "No page shows it",
            "No",
            f"Erased once the study is closed and paid, and no sooner than {after}",
            ["crowd.Participant"],
        ),
        Holding(
            "Earnings and payments",
            f"{ADMINS}, and the person",
            "Only hourly pay by role",
            f"{KEPT}; the ledger is never changed",
            ["crowd.Entry", "crowd.Payment"],
        ),
    ]


def _of_everyone(study: Study) -> list[Holding]:
    return [
        Holding(
            "A random code, a completion code, and the secret in the person's cookie",
            "Admins see the codes, and reviewers the random one",
            "The random code, with a writer's stories",
            KEPT,
            ["crowd.Participant"],
        ),
        Holding(
            "Which version of the consent was agreed to, as an adult, and when",
            REVIEWERS,
            "Only the list of versions",
            KEPT,
            ["crowd.Consent"],
        ),
        Holding(
            "Role, progress, tries at the questions, time at work and time waiting",
            REVIEWERS,
            "No",
            KEPT,
            ["crowd.Assignment", "game.Player", "game.Seat", "game.Table"],
        ),
        Holding(
            "Stories, with digests of their wording that find copies",
            f"{REVIEWERS}; other players read the stories",
            "The stories, unless held, excluded or withdrawn",
            KEPT,
            ["stories.Story", "stories.SimilarityKey", "review.Fingerprint"],
        ),
        Holding(
            "Drafts, with counts of characters typed, pasted and deleted, the time taken, and "
            "how often the page was left. No keystrokes",
            REVIEWERS,
            "No",
            f"{KEPT}; an unfinished draft goes on withdrawal",
            ["stories.Draft"],
        ),
        Holding(
            "Clues, refused clues and guesses, with their times, and a model's guesses",
            f"{REVIEWERS}; other players see the clues",
            "Verified clues, whether they are hard for a model, and totals of guesses",
            KEPT,
            [
                *("game.Round", "game.RefusedClue", "game.Guess", "game.HiddenGuess"),
                *("game.ModelGuess", "review.ScreenedClue"),
            ],
        ),
        Holding(
            "Reliability estimates, reports of stories, evidence and reviewers' decisions",
            f"{REVIEWERS}; the person sees why they were excluded",
            "Only totals of what was left out",
            KEPT,
            ["game.Reliability", "game.Report", "review.Case", "review.Finding", "review.Decision"],
        ),
        Holding(
            "Messages to the researchers, and the answers",
            f"{ADMINS}, and the person",
            "No",
            "The text is erased with the recruiter's id" if study.is_recruited else KEPT,
            ["crowd.Enquiry"],
        ),
        Holding(
            "Releases, and whose work each one holds",
            "Admins; researchers see the releases alone",
            "The releases, when you share them",
            f"{KEPT}; a release never changes",
            ["releases.Release"],
        ),
        Holding(
            "Models trained on a release",
            "Admins and researchers",
            "When you share them",
            f"{KEPT}; a withdrawal does not retrain them",
            ["jobs.Job", "published.PublishedModel"],
        ),
        Holding(
            "The log of staff actions, which names people by their random code",
            ADMINS,
            "No",
            KEPT,
            ["admin.LogEntry"],
        ),
    ]
