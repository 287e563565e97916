"""Who may ask: a browser that has given the password, or a program with a token."""

import asyncio
import hmac
import secrets
import time
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs, urlencode

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from schemas.settings.web import WebSettings

COOKIE = "playpulse_session"
SESSION_SECONDS = 12 * 3600
PAUSE_SECONDS = 0.5
MAX_FORM_BYTES = 8_192


class Access:
    def __init__(self, web: WebSettings) -> None:
        self.guarded = bool(web.password or web.tokens)
        self._web = web
        # Not derived from the password, so that a stolen cookie gives nothing to guess against.
        self._key = secrets.token_bytes()
        self._guessing = asyncio.Lock()

    async def guard(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        path = request.scope["path"]
        public = path in ("/login", "/healthz") or path.startswith("/static/")
        if public or not self.guarded or self._has_session(request):
            return await answer(request)
        if not path.startswith("/api/"):
            wanted = f"{path}?{request.url.query}".removesuffix("?")
            return RedirectResponse(f"/login?{urlencode({'next': wanted})}", 303)
        if self._has_token(request):
            return await answer(request)
        detail = "send one of web.tokens as `Authorization: Bearer TOKEN`, or log in"
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})

    async def log_in(self, request: Request) -> Response | None:
        """Where the form's sender goes next, or None if the password is wrong."""
        body = b""
        async for part in request.stream():
            if len(body := body + part) > MAX_FORM_BYTES:
                return None
        given = parse_qs(body.decode(errors="replace")).get("password", [""])[0]
        # One guess at a time, each wrong one with a pause, however many connections make them.
        async with self._guessing:
            if not (self._web.password and _same(given, self._web.password)):
                await asyncio.sleep(PAUSE_SECONDS)
                return None
        wanted = request.query_params.get("next", "/")
        is_local = wanted.startswith("/") and wanted[1:2] not in ("/", "\\")
        response = RedirectResponse(wanted if is_local else "/", 303)
        session = self._signed(str(int(time.time()) + SESSION_SECONDS))
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, session, SESSION_SECONDS, httponly=True, secure=secure)
        return response

    def log_out(self) -> Response:
        response = RedirectResponse("/login", 303)
        response.delete_cookie(COOKIE)
        return response

    def _has_session(self, request: Request) -> bool:
        cookie = request.cookies.get(COOKIE, "")
        expires = cookie.partition(".")[0]
        return _same(cookie, self._signed(expires)) and int(expires) > time.time()

    def _has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        matches = [_same(given.strip(), token) for token in self._web.tokens]
        return scheme.lower() == "bearer" and any(matches)

    def _signed(self, text: str) -> str:
        return f"{text}.{hmac.new(self._key, text.encode(), 'sha256').hexdigest()}"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
