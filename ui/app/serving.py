"""How the app is served, to its owner alone, to others or as a public demo, and the links that lead to it."""

import os
from collections.abc import Mapping
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from engine import SortieError

SHARED, DEMO = "SORTIE_SHARED", "SORTIE_DEMO"
THIS_MACHINE = "http://127.0.0.1:8501"
# The part of an address that holds an annotator's secret.
LINK_KEY = "annotator"
NO_PASSWORD = "Sortie is not served to others until its owner has a password. Set one with: sortie password"
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip")
# `.streamlit/config.toml` repeats these for `streamlit run`, and a test keeps the two alike.
STREAMLIT_OPTIONS: dict[str, str | int | bool] = {
    "server.address": "127.0.0.1",
    "server.maxUploadSize": 50,
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": False,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "viewer",
    # With torch loaded, collecting garbage after every click takes longer than the click.
    "runner.postScriptGC": False,
    "runner.magicEnabled": False,
    # Nothing is cached in the browser: a click on a slow line can name a message that has since been dropped there,
    # which ends the session with "Connection error".
    "global.minCachedMessageSize": 10**12,
    "theme.light.primaryColor": "#3b4fd8",
    "theme.dark.primaryColor": "#6f7ff0",
}
if TYPE_CHECKING:
    from store.studies.managing import Link

STUDY_KEY, PARTICIPANT_KEY = "study", "PROLIFIC_PID"


def is_demo() -> bool:
    return _is_set(DEMO)


def is_shared(listens_on: str | None) -> bool:
    """With no address, Streamlit listens on every one."""
    return _is_set(SHARED) or not is_loopback(listens_on)


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false", "no", "off")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local(address: str) -> bool:
    """Whether a web address leads to the machine that it is opened on."""
    try:
        return is_loopback(urlsplit(address).hostname)
    except ValueError:
        return False


def comes_from_elsewhere(headers: Mapping[str, str]) -> bool:
    """A request can reach a loopback address through a proxy, or from a site whose name was pointed at it."""
    given = {name.lower(): value for name, value in headers.items()}
    if any(name.startswith(_PROXY_HEADERS) for name in given):
        return True
    return not (is_local(f"//{given.get('host', 'localhost')}") and is_local(given.get("origin", "//localhost")))


def app_address(typed: str) -> str:
    """Where people reach the app, in the form that links begin with."""
    try:
        parts = urlsplit(typed.strip() if "://" in typed else f"http://{typed.strip()}")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
    except ValueError:
        pass
    raise SortieError("usage", f"“{typed}” is not a web address, such as http://192.168.1.20:8501")


def personal_link(address: str, secret: str) -> str:
    return f"{app_address(address)}?{LINK_KEY}={secret}"


def full_link(address: str, link: "Link") -> str:
    """Prolific fills in the placeholder of a crowd's link. Anyone else who opens it is asked for an id."""
    personal = f"{app_address(address)}?{STUDY_KEY}={link.secret}"
    return personal if link.rater else f"{personal}&{PARTICIPANT_KEY}={{{{%{PARTICIPANT_KEY}%}}}}"
