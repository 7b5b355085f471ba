"""Lets the owner's browser in without the password, once.

The ticket is a page that only the owner can read, in the folder that also holds the password. It posts its secret,
which therefore shows in no command line, address or log. Both `up` and Label Studio import this module.
"""

import re
import secrets
import time
from hmac import compare_digest
from html import escape
from pathlib import Path

PATH = "/cellrole/sign-in"
VALID_SECONDS = 120
_FILE = "sign-in.html"


def write_ticket(folder: Path, url: str, page: str) -> Path:
    """Write a ticket for the Label Studio with this data folder and address. It leads on to `page`."""
    ticket = folder / _FILE
    ticket.unlink(missing_ok=True)
    ticket.touch(0o600)
    ticket.write_text(
        f'<!doctype html><title>Cellrole</title><form method="post" action="{escape(url + PATH)}">'
        f'<input type="hidden" name="secret" value="{secrets.token_hex(32)}">'
        f'<input type="hidden" name="page" value="{escape(page)}"><button>Open Cellrole</button></form>'
        "<script>document.forms[0].submit()</script>",
        "utf-8",
    )
    return ticket


def redeem(folder: Path, secret: str) -> bool:
    """Tell whether this is the secret of a fresh ticket, which is then used up."""
    ticket = folder / _FILE
    try:
        expected = re.search(r'name="secret" value="(\w+)"', ticket.read_text("utf-8"))
        if not (expected and compare_digest(expected[1].encode(), secret.encode(errors="replace"))):
            return False
        is_fresh = time.time() - ticket.stat().st_mtime < VALID_SECONDS
        ticket.unlink()  # of two requests at once, this fails for one
    except OSError:
        return False
    return is_fresh
