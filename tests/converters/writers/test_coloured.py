from io import BytesIO
from itertools import combinations

import numpy as np
import openpyxl
import pytest

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, RoleSet
from cellrole_converters.writers.coloured import coloured_copy
from cellrole_converters.writers.tints import role_tints
from tests.converters.tables.drawing import draw

# Linear RGB as it is seen without one kind of cone, or with all three.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def copy_of(picture, *boxes, merges=()):
    content = coloured_copy(*draw(picture, merges), DEFAULT_ROLES, list(map(Box.from_a1, boxes)))
    return openpyxl.load_workbook(BytesIO(content)).active


def test_a_box_is_outlined_also_where_its_cells_are_empty():
    copy = copy_of("t:Sales\nH |Town|Sum\n\n|Oslo", "B2:C5")
    found = {
        side: [cell.coordinate for row in copy for cell in row if getattr(getattr(cell.border, side), "style", None)]
        for side in ("top", "bottom", "left", "right")
    }
    assert found == {
        "top": ["B2", "C2"],
        "bottom": ["B5", "C5"],
        "left": ["B2", "B3", "B4", "B5"],
        "right": ["C2", "C3", "C4", "C5"],
    }


def test_columns_fit_their_cells_but_not_a_title_or_a_merge():
    picture = f"t:{'a' * 50}\nH {'b' * 50}\nOslo|{'c' * 20}|東京東京東京|{'d' * 500}"
    widths = copy_of(picture, "A2:D3", merges=["A2:B2"]).column_dimensions
    assert [widths[letter].width for letter in "ABCD"] == [6, 22, 14, 60]


@pytest.mark.parametrize("vision", VISION)
def test_the_tints_can_be_told_apart(vision):
    def cielab(tint):
        linear = ((np.array(list(bytes.fromhex(tint))) / 255 + 0.055) / 1.055) ** 2.4
        x, y, z = np.cbrt(TO_XYZ @ np.clip(np.array(VISION[vision]) @ linear, 0, 1) / TO_XYZ.sum(axis=1))
        return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])

    assert min(np.linalg.norm(cielab(a) - cielab(b)) for a, b in combinations(role_tints(DEFAULT_ROLES), 2)) > 12


def test_a_teams_role_takes_its_bases_tint_only_if_that_is_free():
    header, data, _, _, _, note, _ = role_tints(DEFAULT_ROLES)
    unit, *others = role_tints(RoleSet.parse("unit=header,header,data,remark=note"))
    assert others == [header, data, note]
    assert unit not in role_tints(DEFAULT_ROLES)
