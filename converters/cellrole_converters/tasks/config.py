"""The labelling config, which is the screen of a Label Studio without Cellrole's script.

The picture is there twice, stacked: pre-labels lie on the lower and corrections on the upper.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from xml.sax.saxutils import quoteattr

from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DEFAULT_NAMES, TABLE, RoleSet, default_base
from cellrole_converters.writers.tints import role_tints

FIX, FIX_IMAGE = "fix", "grid"
PRE, PRE_IMAGE = "pre", "under"
CUT, BOX = "cut", "box"  # the controls of tables' boxes: the model's, and those that people draw
VERDICT, NO_TABLE = "verdict", "no table"
MODEL_CONTROLS = (PRE, CUT)
CONTROLS = (*MODEL_CONTROLS, FIX, BOX, VERDICT)

# Label Studio gives a free digit to each label that has no key, so hidden labels get one that nobody presses.
_NO_KEY = "ctrl+alt+shift+f19"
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
_HINT = (
    "Right? Ctrl+Enter. Wrong? Press a role's key, then drag diagonally (hold Ctrl over a correction or box). "
    "No colours? Then the backend is down: start it, and reload."
)
# The parts of the config that the script replaces, and that an upgrade replaces. All else is the team's own.
_OWN_PARTS = (
    f"descendant-or-self::*[{' or '.join(f'@name={name!r}' for name in (*CONTROLS, PRE_IMAGE, FIX_IMAGE))}"
    " or @value='$file' or @value='$status' or @value='$halved' or self::Style[contains(., '.sheet')]]"
)


def labelling_config(role_set: RoleSet) -> str:
    """Write the XML of a project that has these roles."""
    visible, hidden = [], []
    for name, base, tint, key in zip(role_set.names, role_set.bases, role_tints(role_set), _HOTKEYS, strict=False):
        if "$" in name or not name.isprintable():
            raise CellroleError(f"Label Studio cannot show the role {name!r}: leave out '$' and control characters")
        label = f'      <Label value={quoteattr(name)} background="#{tint}"'
        visible.append(f'{label} hotkey="{key}"' + ("/>" if base == name else f' base="{base}"/>'))
        hidden.append(f'{label} hotkey="{_NO_KEY}"/>')
    visible_labels, hidden_labels = "\n".join(visible), "\n".join(hidden)
    # The rectangles are opaque and the grey picture is multiplied over them, so that a cell has just one role's colour.
    # Boxes were once drawn with the roles' control. Stored annotations still need that label, so it is only hidden.
    return f"""\
<View>
  <Style>
    .sheet{{display:grid;overflow:auto;max-height:calc(100vh - 285px);background:#fff;isolation:isolate}}
    .sheet .lsf-object{{grid-area:1/1}}
    .sheet div:has(.lsf-image){{width:max-content!important;max-width:none!important;max-height:none!important}}
    .sheet .lsf-image,.sheet img{{position:static!important;display:block;width:auto!important;height:auto!important}}
    .sheet img{{max-width:none!important;filter:grayscale(1) contrast(.7) brightness(1.25)!important}}
    .sheet [class^=filler],.sheet canvas:first-child,.sheet .lsf-toolbar{{display:none!important}}
    .sheet .lsf-object:first-child img{{opacity:0}}
    .sheet .lsf-object:last-child img{{position:relative!important;z-index:9;mix-blend-mode:multiply}}
    .sheet img,.sheet .lsf-image{{pointer-events:none;background:none}}
    .halved{{display:none}}
    .halved:has(:not(:empty)) ~ .sheet img{{zoom:2}}
    .line{{display:flex;flex-wrap:wrap;align-items:baseline;justify-content:space-between;column-gap:16px}}
    .line .lsf-choices{{margin:0}}
    .line .lsf-label_selected{{color:#000!important}}
    .line .lsf-labels:first-child .lsf-label:last-child{{display:none}}
    .banner{{display:flex;gap:6px;padding:0 6px;background:#fef3c7}}
    .banner *{{color:#000!important}}
    [title^="Prediction score"]{{display:none}}
  </Style>
  <View className="line">
    <Header value="$file" size="5" style="margin:0"/>
    <Header value="$sheet" size="5" style="margin:0 auto 0 0;font-weight:400"/>
    <Header value="{_HINT}" size="5" style="margin:0;font-size:12px;font-weight:400"/>
  </View>
  <View className="banner">
    <Header value="When this sheet was queued:" size="5" style="margin:0;font-size:13px;font-weight:400;flex:none"/>
    <Header value="$status" size="5" style="margin:0;font-size:13px"/>
  </View>
  <View className="line">
    <RectangleLabels name="{FIX}" toName="{FIX_IMAGE}" canRotate="false" opacity="1" strokeWidth="2">
{visible_labels}
      <Label value="{TABLE}" background="#CFFAFE" hotkey="{_NO_KEY}"/>
    </RectangleLabels>
    <RectangleLabels name="{BOX}" toName="{FIX_IMAGE}" canRotate="false" opacity="0" strokeWidth="4">
      <Label value="{TABLE}" background="#0891b2" hotkey="t"/>
    </RectangleLabels>
    <Choices name="{VERDICT}" toName="{FIX_IMAGE}" showInline="true">
      <Choice value="{NO_TABLE}" hotkey="n" hint="It does not count if you draw a table's box."/>
    </Choices>
  </View>
  <View style="display:none">
    <RectangleLabels name="{PRE}" toName="{PRE_IMAGE}" opacity="1" strokeWidth="1">
{hidden_labels}
    </RectangleLabels>
    <RectangleLabels name="{CUT}" toName="{PRE_IMAGE}" opacity="0" strokeWidth="4">
      <Label value="{TABLE}" background="#0f172a" hotkey="{_NO_KEY}"/>
    </RectangleLabels>
  </View>
  <View className="halved"><Header value="$halved"/></View>
  <View className="sheet">
    <Image name="{PRE_IMAGE}" value="$grid" zoom="false" defaultZoom="fit"/>
    <Image name="{FIX_IMAGE}" value="$grid" zoom="false" defaultZoom="fit"/>
  </View>
</View>
"""


def roles_in(config: str) -> RoleSet:
    """Read the roles from the config's visible control, which a team may have edited."""
    labels = _role_labels(_control(_parse(config), FIX))
    return RoleSet(tuple(map(_name, labels)), tuple(map(_base, labels)))


def role_looks(config: str) -> Iterator[tuple[str, str]]:
    """Give each role's stated colour, or "", and its key. A role that a team added without a key gets a free one."""
    labels = _role_labels(_control(_parse(config), FIX))
    free = (key for key in _HOTKEYS if key not in {label.get("hotkey") for label in labels})
    return ((label.get("background", ""), label.get("hotkey") or next(free, "")) for label in labels)


def repaired(config: str) -> str:
    """Give `config` in today's form, with the same roles and colours on the hidden control as on the visible one."""
    root = _parse(config)
    is_current = root.find(f".//RectangleLabels[@name='{CUT}']") is not None
    if not is_current:
        root = _upgraded(root, roles_in(config))
    hidden = _control(root, PRE)
    wanted = [deepcopy(label) for label in _role_labels(_control(root, FIX))]
    for label in wanted:
        etree.strip_attributes(label, "base", "selected")
        label.set("hotkey", _NO_KEY)
    if is_current and {*map(_look, wanted)} == {*map(_look, _role_labels(hidden))}:
        return config
    hidden[:] = wanted
    return etree.tostring(root, encoding="unicode")


def _upgraded(old: etree._Element, role_set: RoleSet) -> etree._Element:
    """The config of 0.1.0 hands over its labels, and whatever the team has added."""
    root = _parse(labelling_config(role_set))
    visible = _control(root, FIX)
    for own, standard in zip(_role_labels(_control(old, FIX)), _role_labels(visible), strict=True):
        own.set("background", standard.get("background", ""))  # the earlier colours were not meant to be opaque
        visible.replace(standard, own)
    root.extend(_teams_parts(old))
    return root


def _teams_parts(parent: etree._Element) -> Iterator[etree._Element]:
    for part in list(parent.iterchildren(etree.Element)):
        if not part.xpath(_OWN_PARTS):
            yield part
        elif part.tag == "View":  # a control among ours
            yield from (each for each in _teams_parts(part) if each.xpath("descendant-or-self::*[@name]"))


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


def _look(label: etree._Element) -> tuple[str, str | None, str | None]:
    return _name(label), label.get("background"), label.get("hotkey")


def _base(label: etree._Element) -> str:
    name = _name(label).lower()
    for base in (label.get("base", "").lower(), default_base(name)):
        if base in DEFAULT_NAMES:
            return base
    return next((base for base, words in _BASE_BY_NAME.items() if re.search(words, name)), "data")
