"""Who may talk to the dashboard: its own page, or a client that holds the secret."""

import hmac
import os
import re
import secrets
from urllib.parse import urlencode
from zlib import crc32

from flask import Response, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from ccr import paths
from ccr.render.messages import t
from ccr.web import storage

HOST = "127.0.0.1"

_COOKIE_SECONDS = 400 * 86400  # the longest that browsers allow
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
        storage.remember("secret", secrets.token_urlsafe(32))
    return storage.recall("secret")


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode())


def _refusal(key: str, status: int) -> Response:
    return Response(t(key) + "\n", status, mimetype="text/plain")


class Gate:
    def __init__(self, port: int) -> None:
        self._port = port
        self._secret = _load_secret()
        self._ticket = ""
        # Cookies ignore ports, so dashboards with different secrets need different names.
        self._cookie = f"ccr_{crc32(os.fsencode(paths.data_dir())):08x}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    def address(self, token: str = "") -> str:
        return f"http://{HOST}:{self._port}/?token={token or self._secret}"

    def single_use_address(self) -> str:
        """For a browser's command line, which every user of the machine can read."""
        self._ticket = secrets.token_urlsafe(32)
        return self.address(self._ticket)

    def check(self) -> BaseResponse | None:
        """The answer to a request that must go no further."""
        if not self._is_from_here():
            return _refusal("web.foreign", 403)
        token = request.args.get("token", "")
        is_page = request.path == "/" and request.method == "GET"
        if is_page and self._ticket and _same(token, self._ticket):
            self._ticket, token = "", self._secret
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not any(_same(offered, self._secret) for offered in (token, bearer, request.cookies.get(self._cookie, ""))):
            return _refusal("web.locked", 403)
        if is_page and token:
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
            return self.with_cookie(redirect(f"/?{rest}" if rest else "/", 303))
        return None

    def _is_from_here(self) -> bool:
        host = request.headers.get("Host", "")
        # A page on another local port gets the cookie too, and sends no Origin when it embeds an address.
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

    def with_cookie(self, response: BaseResponse) -> BaseResponse:
        response.set_cookie(self._cookie, self._secret, max_age=_COOKIE_SECONDS, httponly=True, samesite="Strict")
        return response


def harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
