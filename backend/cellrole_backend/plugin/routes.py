"""Checks the routes that the labelling screen translates. On any other, labels would be stored and then ignored."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.conf import settings
from django.urls import URLResolver, get_resolver

from .checks import require, require_code
from .screen.translation import LOADING, MODELS, NEXT_TASK, SAVING


def mend() -> None:
    """Only check, since the middleware is in place before Django starts."""
    routes = list(_routes(get_resolver()))
    for name in (*SAVING, *LOADING):
        found = [(space, route) for space, route in routes if route.name == name and space in MODELS]
        require(found, f"no route `{name}` is in {', '.join(MODELS)}")
        require(all("pk" in route.pattern.regex.groupindex for _, route in found), f"the route `{name}` has no `pk`")
    for space, name in MODELS.items():
        model = apps.all_models["tasks"].get(name.lower())
        views = (route.callback.view_class for each, route in routes if each == space)
        is_served = model and any(getattr(getattr(view, "queryset", None), "model", None) is model for view in views)
        require(is_served, f"the routes in {space} do not serve the model {name}")
        require(name == "Task" or hasattr(model, "task"), f"the model {name} has no `task`")
    _, name, action = NEXT_TASK
    require(any(route.name == name for _, route in routes), f"there is no route `{name}`")
    require_code("data_manager.actions.next_task", f"'entry_point': {action},")
    require("django.contrib.auth.middleware.AuthenticationMiddleware" in settings.MIDDLEWARE, "requests have no user")


def _routes(resolver: Any, *spaces: str) -> Iterator[tuple[str, Any]]:
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from _routes(each, *spaces, *filter(None, [each.namespace]))
        else:
            yield ":".join(spaces), each
