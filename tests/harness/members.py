"""The two ways to end a membership: Label Studio's API, and its administration page."""

from lxml import html

MEMBERSHIPS = "/admin/organizations/organizationmember/"


def remove_member(owner, user):
    owner.request("DELETE", f"/api/organizations/1/memberships/{user}/")


def edit_membership(owner, user, deleted_on):
    """Fill in the form's "Deleted at", or empty it."""
    listed = owner.request("GET", "/api/organizations/1/memberships?page_size=100")["results"]
    (membership,) = (each["id"] for each in listed if each["user"]["id"] == user)
    address = f"{MEMBERSHIPS}{membership}/change/"
    form = html.fromstring(owner.session.get(address).text).get_element_by_id("organizationmember_form")
    fields = dict(form.form_values()) | {"deleted_at_0": deleted_on, "deleted_at_1": deleted_on and "12:00"}
    assert owner.session.post(address, data=fields).headers["Location"] == MEMBERSHIPS
