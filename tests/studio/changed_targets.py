"""A script for Label Studio's interpreter. It changes each target of each patch, and prints what the patch says."""

import json
import os
import pkgutil
import sys
import traceback
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

sys.path.append(sys.argv[1])
entry = import_module("entry")
sys.path.pop()


def changed():
    """Stands in for a function, class or module that has been rewritten."""


def start(name):
    """Give the words with which the patch ends the process."""
    try:
        if name == "entry":
            with import_module("cellrole_plugin.checks").patching(name):
                entry.check_start()
        else:
            entry.apply_patch(name)
    except SystemExit as stop:
        return str(stop)
    return None


def rewritten(target):
    module, _, name = target.partition(":")
    if not name:
        return patch.dict(sys.modules, {module: changed})
    parent, _, last = name.rpartition(".")
    return patch.object(pkgutil.resolve_name(f"{module}:{parent}"), last, changed)


def other_changes():
    from data_import.models import FileUpload
    from data_manager import urls as data_manager_urls
    from django.apps import apps
    from django.conf import settings
    from tasks import api, models, urls

    translation = import_module("cellrole_plugin.screen.translation")
    own = [*urls._api_urlpatterns, *urls._api_annotations_urlpatterns, *urls._api_drafts_urlpatterns]
    routes = {getattr(route, "name", None): route for route in (*own, *data_manager_urls.urlpatterns)}
    for name in (*translation.SAVING, *translation.LOADING, translation.NEXT_TASK[1]):
        yield "routes", f"`{name}`", patch.object(routes[name], "name", "renamed")
    yield "routes", "no `pk`", patch.object(routes["draft-detail"], "pattern", routes["task-list"].pattern)
    for resolver in urls.urlpatterns[:3]:
        yield "routes", "no route", patch.object(resolver, "namespace", "renamed")
    for name in translation.MODELS.values():
        yield "routes", f"model {name}", patch.dict(apps.all_models["tasks"], {name.lower(): None})
    yield "routes", "model AnnotationDraft", patch.object(api.AnnotationDraftAPI, "queryset", models.Task.objects.all())
    yield "routes", "no `task`", patch.object(models.AnnotationDraft, "task", Absent())
    yield "routes", "no user", patch.object(settings, "MIDDLEWARE", [])
    yield "times", "another class", patch.object(settings, "TASK_SERIALIZER_BULK", "tasks.serializers.Other")
    yield "uploads", "it is gone", patch.object(FileUpload, "read_task_from_uploaded_file", Absent())


class Absent:
    def __get__(self, *_):
        raise AttributeError("it is gone")


def in_a_copy(work):
    """Patches cannot be undone, so each try has a process of its own."""
    sys.stdout.flush()
    if os.fork():
        os.wait()
        return
    try:
        work()
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0)


def try_change(name, expected, change):
    with change:
        print("TRIED", json.dumps([name, expected, start(name)]))


def try_code(name):
    """Learn the patch's targets from the patch itself, so that a new check is tried too."""
    checks = import_module("cellrole_plugin.checks")
    read, write = os.pipe()

    def list_targets():
        checks.require_code = lambda target, *pieces: os.write(write, f"{target}\n".encode())
        start(name)

    in_a_copy(list_targets)
    os.close(write)
    for target in dict.fromkeys(os.read(read, 2**16).decode().split()):
        in_a_copy(lambda target=target: try_change(name, target, rewritten(target)))


def try_all():
    import_module("django.urls").get_resolver().url_patterns  # noqa: B018 (loads all of Label Studio)
    import_module("django.db").connections.close_all()
    for name in ("entry", *entry.PATCHES):
        in_a_copy(partial(try_change, name, None, nullcontext()))
        try_code(name)
    for change in other_changes():
        in_a_copy(partial(try_change, *change))


vars(pkgutil).setdefault("find_loader", find_spec)
entry.make_importable(entry.PACKAGE, Path(entry.__file__).parent)
entry.make_importable("cellrole_converters", Path(os.environ[entry.CONVERTERS]))
import_module("label_studio.server")._setup_env()
try_all()
