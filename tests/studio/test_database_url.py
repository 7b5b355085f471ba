"""The parameters of a database's URL, as Label Studio's own Django and libpq take them to a real PostgreSQL."""

import json
import subprocess
from pathlib import Path

import pytest

from cellrole_backend.plugin import entry
from cellrole_backend.studio.local.install import label_studio_python
from cellrole_backend.studio.local.process import postgres_settings
from tests.harness.processes import cellrole, environment, free_port

# Starting Label Studio for each case would take too long. test_compose.py does so for one that works.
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
    return json.loads(subprocess.check_output(command, cwd=Path(entry.__file__).parent, env=settings))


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


def test_the_environment_may_give_the_password_and_options_that_win(url):
    assert connect(url.replace(":p%40ss%2Fword", ""), PGOPTIONS="-c jit=on", PGPASSWORD="p@ss/word")["jit"] == "on"


def test_a_parameter_wins_over_the_rest_of_the_url(url, database_server):
    found = connect(
        f"postgresql://nobody@127.0.0.1:{database_server.port}/none?user=cellrole&password=p%40ss/word&dbname=parameters"
    )
    assert (found["user"], found["dbname"]) == ("cellrole", "parameters")


@pytest.mark.parametrize(
    ("query", "message"),
    [("channel_binding=require", "channel binding required"), ("sslmod=require", 'query parameter: "sslmod"')],
)
def test_up_says_why_a_url_does_not_work(url, query, message, tmp_path):
    said = cellrole("up", "--database", f"{url}?{query}", "--home", tmp_path, "--port", free_port(), status=1).stderr
    assert message in said
    assert "p%40ss" not in said
