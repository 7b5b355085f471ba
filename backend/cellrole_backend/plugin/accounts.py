"""Lets the owner in, and keeps removed members out."""

import os
from typing import Any

from django.db.models.signals import post_delete, post_save
from organizations.models import Organization, OrganizationMember
from users.models import User

from .checks import require_code

OWNER = "LABEL_STUDIO_USERNAME"


def mend() -> None:
    """Keep an account active only while it is a member's. Every kind of login and token refuses an inactive one."""
    require_code("organizations.models:OrganizationMember.soft_delete", "self.save(update_fields=['deleted_at'])")
    require_code("organizations.models:Organization.reset_token", "self.token = ")
    require_code("users.forms:LoginForm.clean", "user.is_active", ".lower()")
    require_code("label_studio.server:_create_user", "get_env('USERNAME')")
    if OWNER in os.environ:
        _let_the_owner_in()
    _shut_out(User.objects.exclude(id__in=OrganizationMember.objects.filter(deleted_at=None).values("user")))
    post_save.connect(_follow_membership, sender=OrganizationMember)
    post_delete.connect(_follow_membership, sender=OrganizationMember)


def _let_the_owner_in() -> None:
    """Label Studio stores the owner's address as it is given, but its login form looks for it in lower case."""
    address = os.environ[OWNER] = os.environ[OWNER].lower()
    if owner := User.objects.filter(email=address).first() or User.objects.filter(email__iexact=address).first():
        User.objects.filter(id=owner.id).update(email=address, is_active=True)
        owner.om_through.update(deleted_at=None)  # nobody else could let them back in


def _follow_membership(instance: Any, signal: object, **_: object) -> None:
    account = User.objects.filter(id=instance.user_id)
    if instance.deleted_at or signal is post_delete:
        _shut_out(account)
    else:
        account.update(is_active=True)


def _shut_out(accounts: Any) -> None:
    if accounts.filter(is_active=True).update(is_active=False):
        for organization in Organization.objects.all():
            organization.reset_token()  # with the invitation link that they know, they could sign up anew
