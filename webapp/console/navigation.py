"""The console's look and menu. The settings import this, so it must not touch a model."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse_lazy


def _models(title: str, icon: str, app: str, model: str) -> dict[str, Any]:
    def may_view(request: HttpRequest) -> bool:
        return request.user.has_perm(f"{app}.view_{model}")

    link = reverse_lazy(f"admin:{app}_{model}_changelist")
    return {"title": title, "icon": icon, "link": link, "permission": may_view}


def _may_review(request: HttpRequest) -> bool:
    return request.user.has_perm("review.view_case")


def _may_publish(request: HttpRequest) -> bool:
    return request.user.has_perm("published.change_publishedmodel")


COLLECT = [
    _models("Studies", "science", "crowd", "study"),
    {"title": "Review", "icon": "rule", "link": reverse_lazy("review"), "permission": _may_review},
    _models("Stories", "menu_book", "stories", "story"),
    _models("Rounds", "forum", "game", "round"),
    _models("Participants", "groups", "crowd", "participant"),
]
MODEL = [
    _models("Releases", "inventory_2", "releases", "release"),
    _models("Training jobs", "model_training", "jobs", "job"),
    {
        "title": "Published model",
        "icon": "smart_toy",
        "link": reverse_lazy("published"),
        "permission": _may_publish,
    },
    {"title": "Model demo", "icon": "play_circle", "link": reverse_lazy("demo")},
    {"title": "API token", "icon": "key", "link": reverse_lazy("api-token")},
    {"title": "API reference", "icon": "api", "link": reverse_lazy("api-docs")},
]
STAFF = [
    {"title": "System status", "icon": "monitor_heart", "link": reverse_lazy("status")},
    _models("Staff", "badge", "auth", "user"),
    _models("Audit log", "history", "admin", "logentry"),
]

UNFOLD = {
    "SITE_TITLE": "Epithet",
    "SITE_HEADER": "Epithet",
    "SITE_SYMBOL": "format_quote",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/webapp/icon.svg"}],
    "STYLES": ["/static/webapp/console.css"],
    "SCRIPTS": ["/static/webapp/console.js"],
    "SHOW_HISTORY": False,
    "DASHBOARD_CALLBACK": "webapp.console.studies.overview",
    "SIDEBAR": {
        "navigation": [
            {"title": "Collect", "items": COLLECT},
            {"title": "Model", "items": MODEL},
            {"items": STAFF, "separator": True},
        ]
    },
}
