import numpy as np
import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DATA, DEFAULT_NAMES, HEADER, PAPER_ROLES, UNLABELLED, RoleSet


def test_the_seven_roles_merge_into_the_three_of_the_paper():
    assert [PAPER_ROLES.position(name) for name in DEFAULT_NAMES] == [0, 1, 1, 1, 2, 2, UNLABELLED]


def test_own_roles_go_by_their_base():
    roles = RoleSet.parse("unit=header, header, value=data")
    assert roles.to_base(np.array([0, 2, UNLABELLED], np.int8)).tolist() == [HEADER, DATA, UNLABELLED]
    assert [roles.position(name) for name in ("header", "data", "derived", "typo")] == [1, 2, 2, UNLABELLED]


@pytest.mark.parametrize("text", ["data", "data,data", "data,unit", "data,table=data"])
def test_unusable_role_sets_are_refused(text):
    with pytest.raises(CellroleError):
        RoleSet.parse(text)
