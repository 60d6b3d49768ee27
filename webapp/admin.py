from django.contrib import admin

from webapp.console import (  # noqa: F401  (they register)
    collected,
    log,
    participants,
    research,
    staff,
    studies,
)

admin.site.index_title = "Overview"
