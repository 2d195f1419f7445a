"""The variables that give every download client the same certificates and the same proxy."""

import os
import ssl
import sys
from pathlib import Path
from urllib.parse import urlsplit

from kgstore.errors import InputError
from kgstore.loopback import is_loopback

_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def environment(mirror: str | None, scratch: str) -> dict[str, str]:
    """The environment of a child process that downloads from `mirror`, or else from the usual host."""
    fixed = {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "TMPDIR": scratch,
        "TMP": scratch,
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_XET": "1",  # Xet is one more client, with its own certificates and its own hosts.
    }
    return os.environ | fixed | _certificates() | _no_proxy(mirror)


def _certificates() -> dict[str, str]:
    variable = next(filter(os.environ.get, _CERTIFICATE_VARIABLES), None)
    if variable is None:
        return {}
    path = os.environ[variable]
    if not Path(path).is_file():
        raise InputError(f"{variable} is not a file. Name a file of PEM certificates there, or unset it.")
    chosen = dict.fromkeys(_CERTIFICATE_VARIABLES, path)
    # rattler takes the file in place of the system's certificates, unless their folder is named too.
    system = ssl.get_default_verify_paths().capath
    return chosen | ({"SSL_CERT_DIR": system} if system else {})


def _no_proxy(mirror: str | None) -> dict[str, str]:
    host = urlsplit(mirror or "").hostname
    if not (host and is_loopback(host)):
        return {}
    others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    hosts = "*" if others == "*" else ",".join(filter(None, [others, host]))
    return {"no_proxy": hosts, "NO_PROXY": hosts}
