from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from rest_framework import serializers, viewsets

from webapp.console.roles import Role, describe_account, role_of, save_staff
from webapp.stafflog import log_action


class RoleField(serializers.ChoiceField):
    def get_attribute(self, instance: User) -> str | None:
        return role_of(instance)


class StaffSerializer(serializers.ModelSerializer):
    role = RoleField(Role.choices)
    is_active = serializers.BooleanField(default=True)
    password = serializers.CharField(write_only=True, trim_whitespace=False)

    class Meta:
        model = User
        fields = ["id", "username", "password", "role", "is_active", "last_login"]
        read_only_fields = ["last_login"]

    def validate_password(self, password: str) -> str:
        username = self.initial_data.get("username", "")
        validate_password(password, self.instance or User(username=username))
        return password

    def create(self, validated_data: dict[str, Any]) -> User:
        return self.update(User(), validated_data)

    @transaction.atomic
    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        role = validated_data.pop("role", None) or role_of(instance)
        if password := validated_data.pop("password", None):
            instance.set_password(password)
        vars(instance).update(validated_data)
        save_staff(user=instance, role=role)
        message = describe_account(instance) + (" Set the password." if password else "")
        log_action(self.context["request"], instance, message)
        return instance


class StaffViewSet(viewsets.ModelViewSet):
    """Staff accounts. One is disabled with `is_active`, and never deleted."""

    queryset = User.objects.prefetch_related("groups").order_by("pk")
    serializer_class = StaffSerializer
    http_method_names = ["get", "post", "patch", "head", "options"]
