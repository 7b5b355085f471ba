"""Lets browsers come through a proxy, such as one that adds TLS."""

import os
from urllib.parse import urlsplit

from django.conf import settings

from .checks import require_code
from .entry import PUBLIC_URL

DEFAULT_PORTS = {"http": 80, "https": 443}


def mend() -> None:
    """Behind a proxy, a form comes from another origin than the one that Django sees, which fails its CSRF check."""
    if not (public_url := os.environ.get(PUBLIC_URL)):
        return
    require_code("django.middleware.csrf:CsrfViewMiddleware.allowed_origins_exact.real_func", "CSRF_TRUSTED_ORIGINS")
    require_code("django.http:HttpRequest.get_host", "settings.ALLOWED_HOSTS")
    parts = urlsplit(public_url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise SystemExit(f"Error: the public URL must be like https://labels.example.com, not {public_url!r}")
    # Browsers write an origin in lower-case ASCII, and without its scheme's default port.
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
    port = "" if parts.port in (None, DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    settings.CSRF_TRUSTED_ORIGINS = [*settings.CSRF_TRUSTED_ORIGINS, f"{parts.scheme}://{host}{port}"]
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, host]
