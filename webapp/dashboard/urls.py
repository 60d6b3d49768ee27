from django.urls import include, path
from rest_framework.routers import SimpleRouter

from webapp.dashboard import pages
from webapp.dashboard.api import DashboardViewSet

api = SimpleRouter()
api.register("studies", DashboardViewSet, basename="study-figures")

urlpatterns = [
    path("console/studies/<int:pk>/", pages.dashboard, name="dashboard"),
    path("console/studies/<int:pk>/pilot-report/", pages.pilot_report, name="pilot-report"),
    path("console/studies/<int:pk>/ethics-pack/", pages.ethics, name="ethics-pack"),
    path("api/", include(api.urls)),
]
