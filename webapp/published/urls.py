from django.contrib import admin
from django.urls import path

from webapp.published import console, scoring

for_staff = admin.site.admin_view

urlpatterns = [
    path("console/model/", for_staff(console.page), name="published"),
    path("console/model/<int:pk>/withdraw/", for_staff(console.withdraw), name="withdraw-model"),
    path("demo/", scoring.demo, name="demo"),
    path("api/score/", scoring.ScoreView.as_view(), name="score"),
    path("api/score/names/", scoring.NamesView.as_view(), name="suggest-names"),
]
