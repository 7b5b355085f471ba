"""Lets the owner log in, however their address is capitalised. Runs inside Label Studio."""

import os

from django.contrib.auth import get_user_model

ADDRESS = "LABEL_STUDIO_USERNAME"


def mend() -> None:
    """Label Studio stores the owner's address as it is given, but its login form looks for it in lower case."""
    if ADDRESS not in os.environ:
        return
    address = os.environ[ADDRESS] = os.environ[ADDRESS].lower()
    users = get_user_model().objects
    if not users.filter(email=address).exists() and (owner := users.filter(email__iexact=address).first()):
        users.filter(id=owner.id).update(email=address)
