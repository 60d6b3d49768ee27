"""Filters that refuse what a database cannot hold, before it gets there."""

from datetime import UTC, datetime
from functools import partial

from django_filters import rest_framework as filters

from crowd.models.fields import between

TIMES = between(datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC))  # type: ignore[arg-type]

by_id = partial(filters.NumberFilter, min_value=1, max_value=2**63 - 1, decimal_places=0)
by_time = partial(filters.DateTimeFilter, validators=TIMES)
