"""The labelling config. The picture is shown twice, stacked: pre-labels lie on the lower, corrections on the upper."""

import re
from copy import deepcopy
from itertools import cycle
from xml.sax.saxutils import quoteattr

from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DEFAULT_NAMES, TABLE, RoleSet, default_base

FIX, FIX_IMAGE = "fix", "grid"
PRE, PRE_IMAGE = "pre", "under"
VERDICT, NO_TABLE = "verdict", "no table"

ROLE_COLOURS = {
    "header": "#2563eb",
    "data": "#16a34a",
    "derived": "#ea580c",
    "group_header": "#9333ea",
    "title": "#dc2626",
    "note": "#ca8a04",
    "other": "#64748b",
}
_SPARE_COLOURS = ("#db2777", "#65a30d", "#92400e", "#4f46e5", "#0f766e", "#c026d3", "#9f1239")
_DIGITS = "1234567890"
# Label Studio's own single keys are left out.
_HOTKEYS = (*_DIGITS, *"qwasdzxcyiol", *(f"shift+{digit}" for digit in _DIGITS))

# The first match gives the base of a role that names none. The rest count as data, so that tables keep them.
_BASE_BY_NAME = {
    "group_header": "group|section|categor",
    "header": "head|column|unit",
    "derived": "deriv|total|sum|aggreg|formula|comput|calcul",
    "title": "title|caption",
    "note": "note|meta|comment|source|foot|legend|remark",
    "other": "other|ignore|junk|noise|skip|misc",
}

# The picture loses half its saturation here, or a brightly filled sheet would drown the roles' colours.
_TEMPLATE = """\
<View>
  <Style>
    .sheet{{display:grid;overflow:auto;max-height:calc(100vh - 285px)}}
    .sheet .lsf-object{{grid-area:1/1}}
    .sheet div:has(.lsf-image){{width:max-content!important;max-width:none!important;max-height:none!important}}
    .sheet .lsf-image,.sheet img{{position:static!important;display:block;width:auto!important;height:auto!important}}
    .sheet img{{max-width:none!important;filter:saturate(.5)}}
    .sheet [class^=filler],.sheet canvas:first-child,.sheet .lsf-toolbar{{display:none!important}}
    .sheet .lsf-object:last-child img{{opacity:0}}
    .halved{{display:none}}
    .halved:has(:not(:empty)) ~ .sheet{{height:calc(100vh - 285px);place-content:start}}
    .halved:has(:not(:empty)) ~ .sheet .lsf-object{{transform:scale(2);transform-origin:0 0}}
    .line{{display:flex;flex-wrap:wrap;align-items:baseline;justify-content:space-between;column-gap:16px}}
    .line .lsf-choices{{margin:0}}
  </Style>
  <View className="line">
    <Header value="$file" size="5" style="margin:0"/>
    <Header value="$sheet" size="5" style="margin:0 auto 0 0;font-weight:400"/>
    <Header value="{hint}" size="5" style="margin:0;font-size:12px;font-weight:400"/>
  </View>
  <Header value="$status" size="5" style="margin:0;padding:0 6px;font-size:13px;background:#fef3c7;color:#000"/>
  <View className="line">
    <RectangleLabels name="{fix}" toName="{fix_image}" canRotate="false" opacity="0.35" strokeWidth="2">
{visible_labels}
      <Label value="{table}" background="#22d3ee" hotkey="t"/>
    </RectangleLabels>
    <Choices name="{verdict}" toName="{fix_image}" showInline="true">
      <Choice value="{no_table}" hotkey="n"/>
    </Choices>
  </View>
  <View style="display:none">
    <RectangleLabels name="{pre}" toName="{pre_image}" opacity="0.15" strokeWidth="2">
{hidden_labels}
    </RectangleLabels>
  </View>
  <View className="halved"><Header value="$halved"/></View>
  <View className="sheet">
    <Image name="{pre_image}" value="$grid" zoom="false"/>
    <Image name="{fix_image}" value="$grid" zoom="false"/>
  </View>
</View>
"""
_HINT = "Right? Ctrl+Enter. Wrong? Press a role's key, then drag diagonally (hold Ctrl over a correction)."


def labelling_config(role_set: RoleSet) -> str:
    visible, hidden = [], []
    for name, base, colour, key in zip(role_set.names, role_set.bases, role_colours(role_set), _HOTKEYS, strict=False):
        if "$" in name or not name.isprintable():
            raise CellroleError(f"Label Studio cannot show the role {name!r}: leave out '$' and control characters")
        label = f'      <Label value={quoteattr(name)} background="{colour}"'
        visible.append(f'{label} hotkey="{key}"' + ("/>" if base == name else f' base="{base}"/>'))
        hidden.append(f"{label}/>")
    return _TEMPLATE.format(
        visible_labels="\n".join(visible),
        hidden_labels="\n".join(hidden),
        hint=_HINT,
        table=TABLE,
        no_table=NO_TABLE,
        verdict=VERDICT,
        fix=FIX,
        fix_image=FIX_IMAGE,
        pre=PRE,
        pre_image=PRE_IMAGE,
    )


def roles_in(config: str) -> RoleSet:
    """The roles of the visible control, which a team may have edited."""
    labels = _role_labels(_control(_parse(config), FIX))
    return RoleSet(tuple(map(_name, labels)), tuple(map(_base, labels)))


def repaired(config: str) -> str:
    """`config` with the same roles and colours on the hidden control as on the visible one."""
    root = _parse(config)
    hidden = _control(root, PRE)
    wanted = [deepcopy(label) for label in _role_labels(_control(root, FIX))]
    if {*map(_look, wanted)} == {*map(_look, _role_labels(hidden))}:
        return config
    for label in wanted:
        etree.strip_attributes(label, "hotkey", "base", "selected")
    hidden[:] = wanted
    return etree.tostring(root, encoding="unicode")


def role_colours(role_set: RoleSet) -> list[str]:
    """A team's role takes its base's colour while that is free."""
    free = {base: colour for base, colour in ROLE_COLOURS.items() if base not in role_set.names}
    spare = cycle(_SPARE_COLOURS)
    pairs = zip(role_set.names, role_set.bases, strict=True)
    return [ROLE_COLOURS.get(name) or free.pop(base, None) or next(spare) for name, base in pairs]


def _parse(config: str) -> etree._Element:
    try:
        return etree.fromstring(config.strip().encode(errors="replace"), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise CellroleError(f"the project's labelling config is not valid XML: {error}") from None


def _control(root: etree._Element, name: str) -> etree._Element:
    control = root.find(f".//RectangleLabels[@name='{name}']")
    if control is None:
        raise CellroleError(f"the project's labelling config is not Cellrole's: it has no RectangleLabels {name!r}")
    return control


def _role_labels(control: etree._Element) -> list[etree._Element]:
    return [label for label in control.iter("Label") if _name(label) != TABLE]


def _name(label: etree._Element) -> str:
    return label.get("alias") or label.get("value", "")  # Label Studio saves the alias, if there is one


def _look(label: etree._Element) -> tuple[str, str | None]:
    return _name(label), label.get("background")


def _base(label: etree._Element) -> str:
    name = _name(label).lower()
    for base in (label.get("base", "").lower(), default_base(name)):
        if base in DEFAULT_NAMES:
            return base
    return next((base for base, words in _BASE_BY_NAME.items() if re.search(words, name)), "data")
