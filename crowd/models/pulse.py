from django.db import models


class Pulse(models.Model):
    """When a process or a recurring duty last showed that it runs and can reach the database."""

    WEB = "web."  # how the name of each web process begins

    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
