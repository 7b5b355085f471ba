"""The parameters of a database's URL, as Label Studio's own Django and libpq take them to a real PostgreSQL."""

import json
import subprocess
from pathlib import Path

import pytest

from cellrole_backend.studio.local import entry
from cellrole_backend.studio.local.install import label_studio_python
from cellrole_backend.studio.local.process import postgres_settings
from tests.harness.processes import environment

# Starting Label Studio for each case would take too long. test_compose.py does so for one.
CONNECT = """
import json, os, entry, psycopg
from django.conf import settings
from django.db import connection

names = ("USER", "PASSWORD", "HOST", "PORT", "NAME")
database = {name: os.environ[f"LABEL_STUDIO_POSTGRE_{name}"] for name in names}
database["ENGINE"] = "django.db.backends.postgresql"
entry.tune_database(database)
settings.configure(DATABASES={"default": database})
with psycopg.connect(**connection.get_connection_params()) as opened:
    print(json.dumps(opened.info.get_parameters() | dict(opened.execute("SELECT name, setting FROM pg_settings"))))
"""


@pytest.fixture(scope="module")
def url(database_server):
    return database_server.new_database("parameters")


def connect(url, **variables):
    settings = environment(postgres_settings(url) | variables)
    command = [label_studio_python(), "-B", "-c", CONNECT]
    done = subprocess.run(command, cwd=Path(entry.__file__).parent, env=settings, capture_output=True, text=True)
    return done.stderr if done.returncode else json.loads(done.stdout)


def test_every_parameter_reaches_the_connection(url):
    given = {
        "application_name": "a+b",
        "connect_timeout": "7",
        "target_session_attrs": "read-write",
        "keepalives_idle": "31",  # libpq has no environment variable for this one
        "channel_binding": "disable",
    }
    query = "&".join(map("=".join, given.items()))
    found = connect(f"{url}?{query}&options=-c%20work_mem%3D5MB")
    assert found.items() >= (given | {"work_mem": "5120", "jit": "off"}).items()


def test_the_users_options_win_also_from_the_environment(url):
    assert connect(url, PGOPTIONS="-c jit=on")["jit"] == "on"


def test_a_parameter_wins_over_the_rest_of_the_url(url, database_server):
    found = connect(
        f"postgresql://nobody@127.0.0.1:{database_server.port}/none?user=cellrole&password=p%40ss/word&dbname=parameters"
    )
    assert (found["user"], found["dbname"]) == ("cellrole", "parameters")


@pytest.mark.parametrize(
    ("query", "message"),
    [("channel_binding=require", "channel binding required"), ("sslmod=require", 'query parameter: "sslmod"')],
)
def test_a_demand_that_cannot_be_met_is_refused(url, query, message):
    assert message in connect(f"{url}?{query}")
