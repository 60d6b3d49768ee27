from typing import cast

from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from rest_framework.authtoken.models import Token

from webapp.console.accounts import accepts_setup_token
from webapp.console.base import public_url
from webapp.guards.sign_in import remember_browser


@never_cache
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not accepts_setup_token(token):
        return render(request, "setup.html", status=404)
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "setup.html", {"form": form})
    form.instance.is_staff = form.instance.is_superuser = True
    login(request, form.save())
    return remember_browser(redirect("admin:index"), form.instance.username)


def api_token(request: HttpRequest) -> HttpResponse:
    own = Token.objects.filter(user=request.user.pk)
    if request.method == "POST":
        with transaction.atomic():
            own.delete()
            Token.objects.create(user=cast(User, request.user))
        return redirect(request.path)
    context = {"title": "API token", "token": own.first(), "api": public_url(request, "/api/")}
    return render(request, "console/token.html", admin.site.each_context(request) | context)
