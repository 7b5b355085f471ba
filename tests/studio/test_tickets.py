import os
import re
import time

from cellrole_backend.plugin.tickets import VALID_SECONDS, redeem, write_ticket


def secret_of(ticket):
    return re.search(r'value="(\w{64})"', ticket.read_text())[1]


def test_a_ticket_is_private_and_works_once_and_only_while_it_is_fresh(tmp_path):
    ticket = write_ticket(tmp_path, "http://127.0.0.1:8080", '/?a="><script>')
    secret = secret_of(ticket)
    assert (ticket.stat().st_mode & 0o077, ticket.read_text().count("<script>")) == (0, 1)
    assert [redeem(tmp_path, each) for each in ("", "é", secret[:-1], secret, secret)] == [
        False,
        False,
        False,
        True,
        False,
    ]

    secret = secret_of(write_ticket(tmp_path, "http://127.0.0.1:8080", "/"))
    os.utime(ticket, (time.time() - VALID_SECONDS - 1,) * 2)
    assert not redeem(tmp_path, secret)
