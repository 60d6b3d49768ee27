"""Filters that refuse what a database cannot hold, before it gets there."""

from datetime import UTC, datetime
from functools import partial

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django_filters import rest_framework as filters

EARLIEST, LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


class UtcFilter(filters.DateTimeFilter):
    def filter(self, qs: QuerySet, value: datetime | None) -> QuerySet:
        """Postgres takes no offset of 16 hours or more."""
        return super().filter(qs, value and value.astimezone(UTC))


by_id = partial(filters.NumberFilter, min_value=1, max_value=2**63 - 1, decimal_places=0)
by_time = partial(UtcFilter, validators=[MinValueValidator(EARLIEST), MaxValueValidator(LATEST)])
