import os

import pytest


def need(found, what):
    """Skip a test that lacks a program, except where every test must run."""
    if not found:
        (pytest.fail if os.environ.get("CELLROLE_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return found
