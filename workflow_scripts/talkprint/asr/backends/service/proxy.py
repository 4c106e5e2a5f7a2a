"""Connect through the proxy that the environment names, as login nodes often must."""

from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from talkprint.errors import UserError


def connections_to(address: str, **options: Any) -> urllib3.PoolManager:
    """An http address is nearby. A proxy might not reach it, and would see all that is sent."""
    target, setting = urlsplit(address), getproxies().get("https")
    if target.scheme == "http" or not setting or proxy_bypass(target.netloc):
        return urllib3.PoolManager(**options)
    # urllib3 quotes the proxy's address in its errors, so the login is kept out of it.
    scheme, _, rest = setting.partition("://") if "://" in setting else ("http", "", setting)
    login, _, host = rest.rpartition("@")
    headers = urllib3.make_headers(
        proxy_basic_auth=unquote_to_bytes(login).decode("latin-1") or None
    )
    try:
        return urllib3.ProxyManager(f"{scheme}://{host}", proxy_headers=headers, **options)
    except ValueError:
        raise UserError(
            "HTTPS_PROXY (or https_proxy) does not hold the address of an HTTP proxy. "
            "Write http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT."
        ) from None
