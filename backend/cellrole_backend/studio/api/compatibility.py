"""Which Label Studio is tested, and what is at risk on another."""

from cellrole_backend.studio.local.install import LABEL_STUDIO_VERSION

TESTED_EDITION = "Community"


def risks(release: str | None, edition: str | None) -> list[str]:
    """Describe each way in which a server differs from the tested one. None stands for not known."""
    found = []
    if release != LABEL_STUDIO_VERSION:
        found.append(
            f"This Label Studio is {f'version {release}' if release else 'of an unknown version'}, and Cellrole is "
            f"tested only with {LABEL_STUDIO_VERSION}. On another version the labelling screen may show a sheet out "
            "of line with its boxes, sheets may come in random order or without pre-labels, and tokens or webhooks "
            f"may be refused. Use {LABEL_STUDIO_VERSION}, or label one sheet and check it with `cellrole export`."
        )
    if edition not in (None, TESTED_EDITION):
        found.append(
            f"This Label Studio is the {edition} edition, and Cellrole is tested only with {TESTED_EDITION}. "
            "Reviews are not read, so a rejected annotation still teaches the model and is exported. Sheets that "
            "are assigned by hand do not come in the model's order."
        )
    return found
