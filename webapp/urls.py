from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

import game.views
import stories.views
from modelserver.jobs.api import JobViewSet
from releases.api import ReleaseViewSet
from webapp import views
from webapp.console import pages

api = SimpleRouter()
api.register("releases", ReleaseViewSet)
api.register("jobs", JobViewSet)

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
    path("console/", admin.site.urls),
    path("api/", RedirectView.as_view(pattern_name="api-docs")),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("api/", include(api.urls)),
]
