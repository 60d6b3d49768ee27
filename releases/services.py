import json
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.db import IntegrityError, transaction
from django.template.loader import render_to_string
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Study
from modelserver.checksums import sha256_of
from releases.contents import write_data
from releases.models import Release
from stories.models import Story

FORMAT = 1
CARD, MANIFEST = "README.md", "release.json"
FILES = [CARD, *(f"data/{split}.jsonl" for split in Story.Split.values), MANIFEST]


def make_release(*, study: Study, last_check: Callable[[], object] = lambda: None) -> Release:
    """Freeze the study as it is now. If nothing changed, that is its latest release.

    `last_check` runs just before a new release is stored, and raises to prevent that.
    """
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        contributors: set[int | None] = set()
        contents = write_data(study, folder, contributors)
        splits = contents["splits"].values()
        if not splits:
            raise Refused(f"The study {study.slug!r} has no stories to release.")
        latest = study.releases.order_by("version").last()
        if latest and latest.contents == contents and latest.is_stored():
            return latest
        release = Release(
            study=study,
            version=latest.version + 1 if latest else 1,
            created_at=timezone.now(),
            stories=sum(split["stories"] for split in splits),
            expressions=sum(split["expressions"] for split in splits),
            contents=contents,
        )
        release.card = render_to_string("releases/card.md", {"release": release, **contents})
        manifest = {"format": FORMAT, "study": study.slug, "version": release.version, **contents}
        (folder / CARD).write_bytes(release.card.encode())
        (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode())
        archive = _pack(folder)
        last_check()
        _store(release, archive, [pk for pk in contributors if pk])
    return release


def copy_release(*, release: Release, folder: Path) -> None:
    """Unpack into the folder. It replaces an earlier release there, but nobody's own files."""
    require_room(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".unpacking-") as scratch:
        archive = Path(scratch, "release.zip")
        with release.archive.open("rb") as stored, archive.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        if sha256_of(archive) != release.sha256:
            raise Refused(f"The stored archive of {release} does not match its checksum.")
        shutil.unpack_archive(archive, scratch)
        (folder / "data").mkdir(exist_ok=True)
        for name in FILES:
            if Path(scratch, name).exists():
                Path(scratch, name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)


def require_room(folder: Path) -> None:
    if folder.is_file():
        raise Refused(f"{folder} is a file; name a folder.")
    in_the_way = [name for name in FILES if (folder / name).exists()]
    if in_the_way and not _holds_a_release(folder):
        raise Refused(f"{folder / in_the_way[0]} would be overwritten; name another folder.")


def _holds_a_release(folder: Path) -> bool:
    """Other programs write a release.json too."""
    with suppress(OSError, ValueError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return isinstance(manifest, dict) and {"format", "study", "splits"} <= manifest.keys()
    return False


def _pack(folder: Path) -> Path:
    path = folder / "release.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in FILES:
            if (folder / name).exists():
                archive.write(folder / name, name)
    return path


def _store(release: Release, archive: Path, contributors: list[int]) -> None:
    """The file first, so that no row ever points at nothing."""
    release.sha256 = sha256_of(archive)
    with archive.open("rb") as file:
        release.archive.save(f"{release}-{release.sha256[:8]}.zip", File(file), save=False)
    try:
        with transaction.atomic():
            release.save()
            link = Release.contributors.through
            links = (link(release=release, participant_id=pk) for pk in contributors)
            link.objects.bulk_create(links, batch_size=1000)
    except IntegrityError:
        raise Refused("Somebody else made a release at the same moment; try again.") from None
