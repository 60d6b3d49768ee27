from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from rest_framework.authtoken.models import TokenProxy
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from webapp.console.accounts import RESEARCHERS

admin.site.unregister([User, Group, TokenProxy])


@admin.register(User)
class StaffAdmin(UserAdmin, ModelAdmin):
    """Workers have no accounts, so everyone added here is staff, and at first a researcher."""

    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "is_superuser", "is_active", "last_login"]
    list_filter = ["is_superuser", "is_active"]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active", "is_superuser", "groups"]})
    ]

    def save_model(self, request: HttpRequest, obj: User, form: object, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)
        if not change:
            obj.groups.add(*Group.objects.filter(name=RESEARCHERS))


@admin.register(Group)
class RoleAdmin(GroupAdmin, ModelAdmin):
    pass
