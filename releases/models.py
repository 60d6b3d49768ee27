from django.db import models

from crowd.models import Participant, Study


class Release(models.Model):
    """A frozen data set. It is one archive, so that it exists whole or not at all."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="releases")
    version = models.PositiveIntegerField()
    created_at = models.DateTimeField()
    stories = models.PositiveIntegerField()
    expressions = models.PositiveIntegerField()
    contents = models.JSONField(help_text="Counts, settings and a checksum for each data file.")
    card = models.TextField("data card")
    archive = models.FileField(upload_to="releases", max_length=200)
    sha256 = models.CharField("SHA-256 of the archive", max_length=64)
    contributors = models.ManyToManyField(Participant, related_name="releases", editable=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="release_once")]

    def __str__(self) -> str:
        return f"{self.study.slug}-v{self.version}"

    def is_stored(self) -> bool:
        return bool(self.archive.name and self.archive.storage.exists(self.archive.name))
