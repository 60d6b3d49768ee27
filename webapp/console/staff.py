from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from rest_framework.authtoken.models import TokenProxy
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget

from crowd.errors import Refused
from webapp.console.base import ListedFiltersOnly
from webapp.console.roles import Role, describe_account, require_an_admin_left, role_of, save_staff
from webapp.stafflog import log_action

admin.site.unregister([User, Group, TokenProxy])


def _role_field() -> forms.ChoiceField:
    widget = UnfoldAdminSelectWidget
    return forms.ChoiceField(choices=Role.choices, initial=Role.RESEARCHER, widget=widget)


class NewStaffForm(UserCreationForm):
    role = _role_field()


class StaffForm(UserChangeForm):
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = role_of(self.instance)
        if active := self.fields.get("is_active"):
            active.help_text = "Turn it off to disable the account. None is ever deleted."

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        try:
            require_an_admin_left(
                self.instance, role=given.get("role"), is_active=given["is_active"]
            )
        except Refused as refused:
            raise forms.ValidationError(str(refused)) from None
        return given


@admin.register(User)
class StaffAdmin(UserAdmin, ListedFiltersOnly):  # type: ignore[misc]
    form = StaffForm
    add_form = NewStaffForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "staff_role", "is_active", "last_login"]
    list_filter = ["is_active"]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]
    fieldsets = [(None, {"fields": ["username", "role", "password", "is_active"]})]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the account's log entries would go with it

    @admin.display(description="Role")
    def staff_role(self, user: User) -> str:
        return (role_of(user) or "none").capitalize()

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        save_staff(user=obj, role=form.cleaned_data["role"])
        log_action(request, obj, describe_account(obj))
