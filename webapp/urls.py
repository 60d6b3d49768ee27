from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

import game.views
import stories.views
from webapp import views
from webapp.api.log import LogViewSet
from webapp.api.research import JobViewSet, ReleaseViewSet
from webapp.api.staff import StaffViewSet
from webapp.api.stories import RoundViewSet, StoryViewSet
from webapp.console import pages
from webapp.review.api import CaseViewSet, DecisionViewSet

api = SimpleRouter()
api.register("releases", ReleaseViewSet)
api.register("jobs", JobViewSet)
api.register("stories", StoryViewSet)
api.register("rounds", RoundViewSet)
api.register("cases", CaseViewSet)
api.register("decisions", DecisionViewSet)
api.register("staff", StaffViewSet)
api.register("log", LogViewSet)

worker_pages = [
    path("", views.home, name="home"),
    path("write/", stories.views.write, name="write"),
    path("write/draft/", stories.views.autosave, name="autosave"),
    path("play/", game.views.play, name="play"),
    path("finish/", views.finish, name="finish"),
]

urlpatterns = [
    path("", TemplateView.as_view(template_name="front.html")),
    path("healthz", views.health),
    path("s/<slug:key>/", include(worker_pages)),
    path("setup/<str:token>/", pages.first_account, name="setup"),
    path("console/token/", admin.site.admin_view(pages.api_token), name="api-token"),
    path("console/review/", include("webapp.review.pages")),
    path("console/", admin.site.urls),
    path("api/", RedirectView.as_view(pattern_name="api-docs")),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("api/", include(api.urls)),
]
