from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class WebappConfig(AppConfig):
    name = "webapp"

    def ready(self) -> None:
        from webapp.console.roles import grant_permissions

        import_module("webapp.celery")  # makes it the app that jobs are sent through
        post_migrate.connect(grant_permissions)
