from django.contrib import admin
from django.contrib.admin.models import LogEntry

from webapp.console.base import ConsoleAdmin


@admin.register(LogEntry)
class LogAdmin(ConsoleAdmin):
    list_display = fields = readonly_fields = ["action_time", "user", "kind", "subject", "action"]
    list_filter = ["user", ("content_type", admin.RelatedOnlyFieldListFilter), "action_time"]
    list_select_related = ["user", "content_type"]
    search_fields = ["object_repr", "change_message"]
    ordering = ["-pk"]

    def kind(self, entry: LogEntry) -> str | None:
        return entry.content_type.name if entry.content_type else None

    def subject(self, entry: LogEntry) -> str:
        return entry.object_repr

    def action(self, entry: LogEntry) -> str:
        return entry.get_change_message() or entry.get_action_flag_display()
