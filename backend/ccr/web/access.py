"""Who may talk to the dashboard: its own page, or a client that holds the secret.

A browser sends a cookie to every port of a host, so the page keeps a key in its origin's storage instead, and sends it
as a bearer token. The page and its static files hold no data, and need none.
"""

import hmac
import os
import re
import secrets
from zlib import crc32

from flask import Response, request

from ccr import paths
from ccr.launch import quote
from ccr.render.messages import t
from ccr.web import storage

HOST = "127.0.0.1"

# A secret without this was made by ccr 0.1, which kept it in a cookie.
_PREFIX = "ccr_"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


def _load_secret() -> str:
    if not re.fullmatch(r"[\w-]{32,}", storage.recall("secret")):
        storage.remember("secret", _PREFIX + secrets.token_urlsafe(32))
    return storage.recall("secret")


def _reading_the_secret() -> str:
    """As a shell would. The home folder's name is not for whoever is locked out."""
    path, home = storage.path("secret"), paths.home()
    return f"$(cat {'~/' + quote(os.path.relpath(path, home)) if paths.is_within(path, home) else quote(path)})"


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode())


def _bearer() -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _refusal(key: str, status: int, **values: str) -> Response:
    return Response(t(key, **values) + "\n", status, mimetype="text/plain")


class Gate:
    def __init__(self, port: int) -> None:
        self._port = port
        self._secret = _load_secret()
        self._ticket = ""
        self._old_cookie = f"ccr_{crc32(os.fsencode(paths.data_dir())):08x}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    @property
    def may_have_leaked(self) -> bool:
        return not self._secret.startswith(_PREFIX)

    def address(self, token: str = "") -> str:
        return f"http://{HOST}:{self._port}/?token={token or self._secret}"

    def single_use_address(self) -> str:
        """For a browser's command line, which every user of the machine can read."""
        self._ticket = secrets.token_urlsafe(32)
        return self.address(self._ticket)

    def check(self) -> Response | None:
        """The answer to a request that must go no further."""
        if not self._is_from_here():
            return _refusal("web.foreign", 403)
        if request.endpoint in ("page", "static") or self._has_secret() or _same(_bearer(), self._key()):
            return None
        return _refusal("web.locked", 403, command=f'echo "{self.address(_reading_the_secret())}"')

    def earned_key(self) -> str:
        """For the page to keep. Empty unless the request came with the secret or the single-use address."""
        if self._ticket and _same(request.args.get("token", ""), self._ticket):
            self._ticket = ""
            return self._key()
        has_old_cookie = self.may_have_leaked and _same(request.cookies.get(self._old_cookie, ""), self._secret)
        return self._key() if has_old_cookie or self._has_secret() else ""

    def without_old_cookie(self, response: Response) -> Response:
        response.delete_cookie(self._old_cookie)
        return response

    def _has_secret(self) -> bool:
        return _same(request.args.get("token", ""), self._secret) or _same(_bearer(), self._secret)

    def _key(self) -> str:
        """It opens this address alone, since whatever listens on the port another day can read the storage."""
        return hmac.new(self._secret.encode(), request.host.encode(), "sha256").hexdigest()

    def _is_from_here(self) -> bool:
        host = request.headers.get("Host", "")
        # A page on another local port sends no Origin when it embeds an address.
        is_embedded_elsewhere = (
            request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site")
            and request.headers.get("Sec-Fetch-Dest") != "document"
        )
        own_origin = f"http://{host}"
        return (
            host in self._hosts
            and request.headers.get("Origin", own_origin) == own_origin
            and not is_embedded_elsewhere
        )


def harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
