import pytest
from lxml import etree

from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DEFAULT_ROLES, MAX_ROLES, PAPER_ROLES, RoleSet
from cellrole_converters.tasks.config import labelling_config, repaired, roles_in
from tests.released.stored import RELEASED, ROLES

MANY = RoleSet.parse(",".join(f"role{number}=data" for number in range(MAX_ROLES)))


def with_label(label):
    return labelling_config(DEFAULT_ROLES).replace('<Label value="table"', f'{label}<Label value="table"', 1)


@pytest.mark.parametrize(
    "roles", [DEFAULT_ROLES, PAPER_ROLES, MANY, RoleSet.parse('data,<a & "b">{c}=note,単位=header')]
)
def test_roles_come_back_and_each_has_a_key_of_its_own(roles):
    config = labelling_config(roles)
    keys = etree.fromstring(config).xpath("//*[@className='line']//@hotkey[. != 'ctrl+alt+shift+f19']")
    assert roles_in(config) == roles
    assert repaired(config) == config
    assert len(set(keys)) == len(keys) == len(roles) + 2


@pytest.mark.parametrize(
    ("label", "name", "base"),
    [
        ('<Label value="Footnote"/>', "Footnote", "note"),
        ('<Label value="subtotal" base="nonsense"/>', "subtotal", "derived"),
        ('<Label value="amount"/>', "amount", "data"),
        ('<Label value="Unit of measure" alias="uom" base="header" hotkey="8"/>', "uom", "header"),
    ],
)
def test_a_role_added_by_hand_gets_a_base_and_a_pre_label(label, name, base):
    config = repaired(with_label(label))
    roles = roles_in(config)
    hidden = etree.fromstring(config).xpath("//*[@name='pre']/Label")
    assert (roles.names[-1], roles.bases[-1]) == (name, base)
    assert tuple(each.get("alias") or each.get("value") for each in hidden) == roles.names
    assert {each.get("hotkey") for each in hidden} == {"ctrl+alt+shift+f19"}  # or Label Studio would deal out digits
    assert repaired(config) == config


@pytest.mark.parametrize("config", ["", "<View>", "<View><Text name='text' value='$text'/></View>"])
def test_a_foreign_config_is_refused(config):
    with pytest.raises(CellroleError, match="labelling config"):
        roles_in(config)


def test_a_role_that_label_studio_would_take_for_a_variable_is_refused():
    with pytest.raises(CellroleError, match="leave out"):
        labelling_config(RoleSet.parse("data,$file=note"))


def test_the_released_config_is_upgraded_with_its_roles_and_a_teams_additions():
    remarks = '<TextArea name="remarks" toName="grid"/>'
    released = (RELEASED / "labelling-config.xml").read_text()
    config = repaired(released.replace("<Choices ", f"{remarks}<Choices ").replace('hotkey="3"', 'hotkey="z"'))
    assert roles_in(config) == ROLES
    assert config.count(remarks) == config.count('hotkey="z"') == config.count('name="cut"') == 1
    assert config.count("<Style>") == config.count("$status") == 1
    assert repaired(config) == config
