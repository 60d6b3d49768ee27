from django.contrib import admin

from webapp.console import collected, log, research, staff, studies  # noqa: F401  (they register)

admin.site.index_title = "Overview"
