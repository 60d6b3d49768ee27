from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

import game.views
import stories.views
from crowd.recruiters.prolific import hooks
from webapp.api.log import LogViewSet
from webapp.api.money import LedgerViewSet, PaymentViewSet, PayoutViewSet
from webapp.api.people import AssignmentViewSet, EnquiryViewSet, ParticipantViewSet
from webapp.api.postings import PostingViewSet
from webapp.api.research import JobViewSet, ReleaseViewSet
from webapp.api.staff import StaffViewSet
from webapp.api.stories import RoundViewSet, StoryViewSet
from webapp.api.studies import ProtocolViewSet, StudyViewSet
from webapp.console import pages
from webapp.operations import views as status
from webapp.published.api import PublishedModelViewSet
from webapp.review.api import CaseViewSet, DecisionViewSet
from webapp.workers import account, entry, progress

api = SimpleRouter()
api.register("studies", StudyViewSet)
api.register("protocols", ProtocolViewSet)
api.register("postings", PostingViewSet)
api.register("payouts", PayoutViewSet)
api.register("payments", PaymentViewSet)
api.register("ledger", LedgerViewSet)
api.register("participants", ParticipantViewSet)
api.register("assignments", AssignmentViewSet)
api.register("enquiries", EnquiryViewSet)
api.register("releases", ReleaseViewSet)
api.register("jobs", JobViewSet)
api.register("models", PublishedModelViewSet)
api.register("stories", StoryViewSet)
api.register("rounds", RoundViewSet)
api.register("cases", CaseViewSet)
api.register("decisions", DecisionViewSet)
api.register("staff", StaffViewSet)
api.register("log", LogViewSet)

worker_pages = [
    path("", progress.home, name="home"),
    path("write/", stories.views.write, name="write"),
    path("write/draft/", stories.views.autosave, name="autosave"),
    path("play/", game.views.play, name="play"),
    path("finish/", progress.finish, name="finish"),
    path("join/<slug:posting_key>/", entry.join, name="join"),
    path("stop/", progress.stop, name="stop"),
    path("earnings/", account.earnings, name="earnings"),
    path("help/", account.ask_help, name="help"),
    path("withdraw/", account.withdrawal, name="withdraw"),
]

urlpatterns = [
    path("", TemplateView.as_view(template_name="front.html")),
    path("hooks/prolific/<slug:workspace>/", hooks.receive, name="prolific-hook"),
    path("s/<slug:key>/", include(worker_pages)),
    path("setup/<str:token>/", pages.first_account, name="setup"),
    path("", include("webapp.dashboard.urls")),
    path("", include("webapp.published.urls")),
    path("console/token/", admin.site.admin_view(pages.api_token), name="api-token"),
    path("console/status/", admin.site.admin_view(status.page), name="status"),
    path("console/status/parts/", admin.site.admin_view(status.parts), name="status-parts"),
    path("console/review/", include("webapp.review.pages")),
    path("console/", admin.site.urls),
    path("api/", RedirectView.as_view(pattern_name="api-docs")),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerView.as_view(), name="api-docs"),
    path("api/status/", status.StatusView.as_view(), name="api-status"),
    path("api/", include(api.urls)),
]
