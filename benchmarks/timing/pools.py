"""Projects of any size in a real Label Studio."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.studio.adding.new_tasks import NewTask, sheet_task
from cellrole_backend.studio.live.cache import DigestCache
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import CONTENT, ContentHashes
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.annotator import truth_of
from tests.harness.processes import postgres
from tests.harness.rig import Rig, Server

_LARGEST_COLD_START = 2000  # a larger pool finds its digests cached, as on a restart, which saves minutes


@contextmanager
def label_studio(scratch: Path, on_postgresql: bool) -> Iterator[Server]:
    with ExitStack() as stack:
        database = stack.enter_context(postgres()).new_database("benchmark") if on_postgresql else None
        yield stack.enter_context(Server(Path(mkdtemp(dir=scratch)), database)).start()


@contextmanager
def project_of(
    server: Server, scratch: Path, sheets: list[LabelledSheet], size: int, labelled: int = 0, cached: bool = True
) -> Iterator[Rig]:
    """The sheets are repeated, under other hashes, to make up `size`. The first `labelled` come with labels."""
    templates = [number % len(sheets) for number in range(size)]
    copies = [replace(sheets[at], sha256=sha256(b"%d" % number).hexdigest()) for number, at in enumerate(templates)]

    def task(number: int) -> NewTask:
        original, own = (
            _task_of(sheets[templates[number]].file, sheets[templates[number]].sheet),
            {"sha256": copies[number].sha256},
        )
        new = {"data": original["data"] | own, "meta": original["meta"] | own}
        new["meta"][CONTENT] = ContentHashes(*[own["sha256"]] * 4, "saved").line  # or they would be merged as twins
        if number < labelled:
            new["annotations"] = [
                {"result": label_regions(open_task(new["data"]), copies[number].labels, DEFAULT_ROLES)}
            ]
        return new

    with Rig(server, Path(mkdtemp(dir=scratch)), truth_of(copies)) as rig:
        rig.tasks.create(map(task, range(size)))
        if cached and size > _LARGEST_COLD_START:
            cycle = Cycle(DEFAULT_ROLES, Settings())
            digests = [cycle.digest(open_task(_task_of(each.file, each.sheet)["data"]).sheet) for each in sheets]
            cached = DigestCache(rig.home.cache / str(rig.project), cycle.settings.preset)
            for stamp, template in zip(rig.tasks.stamps(), templates, strict=True):
                cached.put(stamp, digests[template])
        yield rig


@cache
def _task_of(file, sheet) -> NewTask:
    return sheet_task(file, "", sheet)
