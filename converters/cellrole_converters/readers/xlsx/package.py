"""Finding the parts of a workbook. Those that say nothing of cells, such as pivot caches and charts, stay shut."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.archive import Archive, part_key
from cellrole_converters.readers.choice import SheetChoice, is_chosen
from cellrole_converters.readers.declared import box_of
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.files import File
from cellrole_converters.readers.markup import attributes, children, is_true, parse, salvage
from cellrole_converters.readers.xlsx.declarations import read_names, read_table
from cellrole_converters.readers.xlsx.strings import SharedStrings, read_shared_strings, read_string, unescape
from cellrole_converters.readers.xlsx.styles import XlsxStyles
from cellrole_converters.readers.xlsx.worksheet import WorksheetReader
from cellrole_converters.sheet import AttachmentKind


class Relationship(NamedTuple):
    """A link from one part of the archive to another."""

    kind: str  # the last word of its type, in lower case
    part: str
    target: str = ""  # as written, which is all there is of a link to the outside


def read(source: File, sheets: SheetChoice) -> Iterator[Draft]:
    """Yield a draft for each worksheet. Its rows must be read before the archive closes, when the iteration ends."""
    with Archive(source) as archive:
        workbook_part = find_part(archive, relationships(archive, ""), "officedocument", "xl/workbook.xml")
        workbook = parse(archive.read(workbook_part)) if workbook_part else Element("")
        if workbook.find("{*}sheets") is None:
            raise CellroleError("the file is a zip archive or a document, not a workbook")
        related = relationships(archive, workbook_part)
        worksheets = list(_worksheets(workbook, related))
        if len({part for _, _, part in worksheets}) < len(worksheets):
            raise CellroleError("the file is damaged: two sheets claim the same cells")
        chosen = {part for at, (name, _, part) in enumerate(worksheets) if is_chosen(sheets, at, name)}
        for part in chosen:
            archive.check_cell_count(part, lambda chunk: chunk.count(b"/v>") + chunk.count(b"/is>"))

        strings_part = find_part(archive, related, "sharedstrings", "xl/sharedStrings.xml")
        strings = read_shared_strings(archive.open(strings_part)) if strings_part else SharedStrings([], {})
        styles = XlsxStyles(
            _optional(archive, find_part(archive, related, "styles", "xl/styles.xml")),
            lambda: _optional(archive, find_part(archive, related, "theme", "xl/theme/theme1.xml")),
        )
        from_1904 = any(is_true(each.get("date1904")) for each in workbook.iterfind("{*}workbookPr"))
        settings = children(workbook).get("calcPr", Element(""))
        writer = settings.get("calcId", "") if is_true(settings.get("fullCalcOnLoad")) else None
        named = read_names(workbook)
        seen: set[str] = set()  # many sheets may name one large part
        for name, hidden, part in worksheets:
            draft = Draft(name, hidden, styles.styles, from_1904)
            if part in chosen:
                own = relationships(archive, part)
                _read_comments(archive, own, seen, draft)
                draft.declared = named.pop(name.casefold(), draft.declared)
                for kind, table, _ in own.values():
                    if kind in ("table", "pivottable") and part_key(table) not in seen:
                        seen.add(part_key(table))
                        read_table(archive, table, draft.declared)
                targets = {key: each.target for key, each in own.items()}
                draft.unread_rows = WorksheetReader(draft, strings, styles, writer, targets).read(archive.open(part))
            yield draft


def _read_comments(archive: Archive, related: dict[str, Relationship], seen: set[str], draft: Draft) -> None:
    """Attach a sheet's comments. For its older versions, Excel saves each thread once more as a plain comment."""
    threads, plain = defaultdict(list), {}
    for kind, part, _ in related.values():
        if kind in ("comments", "threadedcomment") and part_key(part) not in seen:
            seen.add(part_key(part))
            root = _optional(archive, part)
            for comment in root.iterfind("{*}threadedComment"):
                threads[comment.get("ref", "")].append(unescape(comment.findtext("{*}text", "")))
            for comment in root.iterfind("{*}commentList/{*}comment"):
                plain[comment.get("ref", "")] = [read_string(text)[0] for text in comment.iterfind("{*}text")]
    for address, texts in (plain | threads).items():
        box = box_of(address)
        for text in texts if box.right else ():
            draft.attach(box.top, box.left, AttachmentKind.COMMENT, text)


def relationships(archive: Archive, part: str) -> dict[str, Relationship]:
    """Give a part's links by their ids. An empty name stands for the archive itself."""
    folder, name = posixpath.split(part)
    found = {}
    for element in _optional(archive, posixpath.join(folder, "_rels", f"{name}.rels")):
        target = element.get("Target", "").replace("\\", "/")
        resolved = posixpath.normpath(posixpath.join(folder, target))
        kind = element.get("Type", "").rpartition("/")[2].lower()
        found[element.get("Id", "")] = Relationship(
            kind, resolved if resolved in archive else target, element.get("Target", "")
        )
    return found


def find_part(archive: Archive, related: dict[str, Relationship], kind: str, usual: str) -> str:
    """Give the name of the linked part of this kind, or else the usual name, or an empty string if neither exists."""
    candidates = [relationship.part for relationship in related.values() if relationship.kind == kind]
    return next((part for part in (*candidates, usual) if part in archive), "")


def _worksheets(workbook: Element, related: dict[str, Relationship]) -> Iterator[tuple[str, bool, str]]:
    """Yield each worksheet's name, whether it is hidden, and its part."""
    for number, element in enumerate(workbook.iterfind("{*}sheets/{*}sheet"), 1):
        sheet = attributes(element)
        hidden = sheet.get("state", "").lower() in ("hidden", "veryhidden")
        if hidden and not sheet.get("id"):
            continue  # what is left of a macro module
        kind, part, _ = related[sheet.get("id", "")] if related else ("", f"xl/worksheets/sheet{number}.xml", "")
        if kind not in ("chartsheet", "dialogsheet", "xlmacrosheet", "xlintlmacrosheet"):
            yield unescape(sheet.get("name", f"Sheet{number}")), hidden, part


def _optional(archive: Archive, part: str) -> Element:
    """Parse a part that cells can be read without, and which may therefore be missing or damaged."""
    return salvage(archive.read(part)) if part in archive else Element("")
