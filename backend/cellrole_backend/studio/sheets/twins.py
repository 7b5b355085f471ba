"""Leaves one task for each sheet. Several programs may do this at once, so each step can be repeated."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from cellrole_backend.studio.api.records import RESTORED, Annotation, AnnotationOrigin, TaskRecord
from cellrole_backend.studio.api.tasks import RECORDS_A_PAGE, ProjectTasks, unless_deleted
from cellrole_backend.studio.sheets.catalogue import EARLIER, CatalogueEntry, content_of
from cellrole_backend.studio.sheets.holders import held_by, is_set_aside
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import CONTENT, ContentHashes
from cellrole_converters.roles import RoleSet
from cellrole_converters.tasks.regions import label_regions, read_regions
from cellrole_converters.tasks.task import open_task


def remove_spare_tasks(tasks: ProjectTasks, entries: Collection[CatalogueEntry], role_set: RoleSet) -> set[int]:
    """Merge twins, and give the tasks that were looked at.

    A twin on which someone has a draft is set aside instead, until a later call finds the draft gone.
    """
    groups = [group for group in twin_groups(entries) if len(group) > 1]
    for start in range(0, len(groups), RECORDS_A_PAGE):
        page = groups[start : start + RECORDS_A_PAGE]
        ids = [entry.task for group in page for entry in group]
        records, drafted = {record.id: record for record in tasks.records(ids)}, tasks.with_drafts(ids)
        spare: list[int] = []
        for group in page:
            with unless_deleted():
                spare += _merge(tasks, _confirmed(group, records), drafted, role_set)
        tasks.delete_unused(spare)
    return {entry.task for group in groups for entry in group}


def twin_groups(entries: Collection[CatalogueEntry]) -> list[list[CatalogueEntry]]:
    """Group the tasks that stand for the same sheet. One that has no twin is a group of its own."""
    groups: list[list[CatalogueEntry]] = []
    by_key: dict[str, list[CatalogueEntry]] = {}
    for entry in entries:
        if entry.content:
            group = next((by_key[key] for key in (entry.name, *entry.content.wanted_keys) if key in by_key), [])
            if not group:
                groups.append(group)
                by_key.update(dict.fromkeys(entry.content.keys, group))
            by_key[entry.name] = group
            group.append(entry)
    return groups


def _confirmed(
    group: Sequence[CatalogueEntry], records: dict[int, TaskRecord]
) -> list[tuple[CatalogueEntry, TaskRecord]]:
    """Anyone can edit a task's meta, so only the sheets themselves show that one task can stand in for another."""

    def readable() -> Iterator[tuple[CatalogueEntry, TaskRecord, ContentHashes]]:
        for entry in group:
            with suppress(CellroleError, KeyError):
                record = records[entry.task]
                yield entry, record, content_of(record)

    found = sorted(readable(), key=lambda each: each[1].id)
    return [
        (CatalogueEntry.of(record.id, entry.first.fields | record.meta | {CONTENT: content.line}), record)
        for entry, record, content in found
        if content == found[0][2] or content.is_same(found[0][2])
    ]


def _merge(
    tasks: ProjectTasks, twins: Sequence[tuple[CatalogueEntry, TaskRecord]], drafted: set[int], role_set: RoleSet
) -> list[int]:
    """Gather all that the twins have in one of them. Gives the tasks that are then of no use."""
    if not twins:
        return []
    kept_entry, kept = min(twins, key=lambda twin: (twin[1].id not in drafted, not twin[1].annotations))
    others = [record for _, record in twins if record is not kept]
    holders = [
        holder._replace(has_own_results=holder.has_own_results or entry.name != kept_entry.name)
        for entry, _ in twins
        for holder in entry.holders
    ]
    meta: dict[str, Any] = {}
    if {holder.key for holder in holders} != {holder.key for holder in kept_entry.holders}:
        meta |= held_by(holders)
    if (earlier := max((entry.earlier for entry, _ in twins), key=len)) != kept_entry.earlier:
        meta[EARLIER] = earlier
    restored = [each for record in (*others, kept) if isinstance(each := record.meta.get(RESTORED), dict)]
    if any(record.annotations and record.meta.get(RESTORED) for record in others):
        meta[RESTORED] = {number: facts for each in restored for number, facts in each.items()}
    if meta:
        tasks.update_meta(kept.id, meta)
    for record in others:
        if record.id not in drafted:
            for annotation in record.annotations:
                _move(tasks, annotation, record, kept, role_set)
        elif not is_set_aside(record.meta):
            tasks.update_meta(record.id, held_by(()))
    return [record.id for record in others]


def _move(tasks: ProjectTasks, annotation: Annotation, twin: TaskRecord, kept: TaskRecord, role_set: RoleSet) -> None:
    result = annotation.result
    if result and twin.data.get("grid") != kept.data.get("grid"):  # rectangles are percentages of the picture
        labels = read_regions(open_task(twin.data), result, role_set).labels
        result = label_regions(open_task(kept.data), labels, role_set)
    # Pre-labels that were accepted in bulk are nobody's work, and would pass for a person's once they are moved.
    is_models = annotation.origin is AnnotationOrigin.MODEL
    is_repeated = annotation.origin is AnnotationOrigin.IMPORT and any(
        (each.origin, each.annotator, each.result) == (AnnotationOrigin.IMPORT, annotation.annotator, result)
        for each in kept.annotations
    )
    if is_models or is_repeated:
        tasks.delete_annotation(annotation.id)
    else:
        tasks.move_annotation(annotation.id, kept.id, result)
        kept.annotations.append(annotation.model_copy(update={"result": result}))
