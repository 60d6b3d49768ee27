from django.contrib import admin

from webapp.console import (  # noqa: F401  (they register)
    collected,
    jobs,
    log,
    participants,
    research,
    staff,
    studies,
)
from webapp.guards.sign_in import throttled

admin.site.index_title = "Overview"
admin.site.login = throttled(admin.site.login)  # type: ignore[method-assign]
