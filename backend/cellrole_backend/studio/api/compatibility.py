"""Which Label Studio is tested, and what is at risk on another."""

from typing import Any

from cellrole_backend.studio.local.install import LABEL_STUDIO_VERSION

TESTED_EDITION = "Community"
TESTED_COMMIT = "df96d79183156e556d91825d15fa7721f1145e1a"  # its Docker image calls itself 1.23.0, but names this


def risks(about: dict[str, Any]) -> list[str]:
    """Describe each way in which a server differs from the tested one, by its reply to `/api/version`."""
    found, release, edition = [], about.get("release"), about.get("edition")
    if release != LABEL_STUDIO_VERSION and about.get("label-studio-os-backend", {}).get("commit") != TESTED_COMMIT:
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
