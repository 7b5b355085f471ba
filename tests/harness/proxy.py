"""nginx on loopback, adding TLS in front of a server."""

import getpass
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import httpx

from tests.harness.needs import need
from tests.harness.processes import Running, wait_until

CONFIG = """
daemon off; master_process off; pid nginx.pid; user {user};
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        location / {{ proxy_pass {target}; proxy_set_header Host $http_host; }}
    }}
}}
"""


@contextmanager
def tls_proxy(folder, public_url, target):
    """Gives a client that calls the proxy as a browser at `public_url` would."""
    nginx = need(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    public = httpx.URL(public_url)
    port = public.port or 443
    folder.mkdir()
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1"
    command = [need(shutil.which("openssl"), "OpenSSL"), *certify.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, target=target, user=getpass.getuser()))

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    host = public.netloc.decode()
    headers = {"Host": host, "Origin": f"https://{host}"}
    trusted = ssl.create_default_context(cafile=folder / "cert.pem")
    with (
        Running([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "log"),
        httpx.Client(base_url=f"https://127.0.0.1:{port}", headers=headers, verify=trusted, trust_env=False) as client,
    ):
        wait_until(is_listening)
        client.timeout = 60
        yield client


def post_form(client, path, form, **options):
    client.cookies.clear()
    client.get(path).raise_for_status()
    return client.post(path, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}, **options)
