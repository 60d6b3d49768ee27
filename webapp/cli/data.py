from pathlib import Path
from typing import Annotated, Literal

import typer

from modelserver.commandline import JsonFlag, say, show
from webapp.cli.startup import database

StudyName = Annotated[str, typer.Option(help="The study's short name.")]


def import_file(
    file: Annotated[Path, typer.Argument(help="JSON Lines, one story a line.")],
    study: StudyName,
    origin: Annotated[
        Literal["human", "model", "bot"] | None,
        typer.Option(
            help="Who wrote it. By default what its lines say, else the study's, else human.",
            case_sensitive=False,
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Load stories and expressions, all or nothing, creating the study if need be."""
    with database():
        from crowd.selectors import study_named
        from releases.importing import import_stories
        from stories.splits import split_sizes

        say(f"Importing {file}…")
        added = import_stories(path=file, slug=study, origin=origin)
        into = study_named(study)
        say(f"The study is labelled: {into.get_origin_display()}.")
        show({**added, "origin": into.origin, "splits": split_sizes(into)}, as_json=as_json)


def export(
    study: StudyName,
    out: Annotated[Path, typer.Option(help="The folder to copy the release to.")],
    as_json: JsonFlag = False,
) -> None:
    """Make a release of a study, and copy it to a folder."""
    with database():
        from crowd.selectors import study_named
        from releases.services import copy_release, require_room
        from webapp.review.releasing import make_screened_release

        require_room(out)
        say(f"Releasing {study}…")
        release = make_screened_release(study=study_named(study))
        copy_release(release=release, folder=out)
    result = {key: getattr(release, key) for key in ("stories", "expressions", "version")}
    show({**result, "left_out": release.contents["left_out"], "out": str(out)}, as_json=as_json)


def audit(as_json: JsonFlag = False) -> None:
    """Check every invariant of the stored data. Exits with 1 if one is broken."""
    with database():
        from webapp.audit import find_problems

        problems = find_problems()
    if as_json:
        show({"problems": problems}, as_json=True)
    else:
        print("\n".join(problems) or "No problems.")
    raise typer.Exit(bool(problems))


def migrate() -> None:
    """Create or upgrade the database. Other commands do so too; Celery's workers do not."""
    with database():
        say("The database is up to date.")
