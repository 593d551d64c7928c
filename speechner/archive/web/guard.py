"""What every request goes through: its host, origin and token are checked, and its size is limited."""

from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from speechner.archive.web.access import Access
from speechner.archive.web.refusals import Refusal

MAX_JSON_BYTES = 2**20
# The addresses whose body is a recording.
_UPLOADS = ("/api/recordings", "/api/decode")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The browser asks again each time, so it never shows a transcript from before a correction.
    "Cache-Control": "private, no-cache",
}


class Guard:
    """ASGI middleware. `sign_in` gives the page that asks a browser for the token."""

    def __init__(
        self, app: ASGIApp, access: Access, max_upload_bytes: int, sign_in: Callable[[Request], Response]
    ) -> None:
        self._app, self._access, self._max_upload_bytes, self._sign_in = (
            app,
            access,
            max_upload_bytes,
            sign_in,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        limit = self._max_upload_bytes if scope["path"] in _UPLOADS else MAX_JSON_BYTES
        too_large = Refusal("too-large", f"this request is limited to {limit / 2**20:,.0f} MB", 413)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                # FastAPI lets only this kind of error out of its reading of a body.
                raise HTTPException(too_large.status, too_large)  # type: ignore[arg-type]
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check_source(request)
            answer = self._ask_for_token(request)
            if not answer and int(request.headers.get("content-length", 0)) > limit:
                raise too_large
        except Refusal as refusal:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            answer = JSONResponse(refusal.to_dict(), refusal.status, challenge)
        return await (answer or self._app)(scope, limited, with_headers)

    def _check_source(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.answers_to(host):
            raise Refusal("host", "this server does not answer to that name; --allow-host adds one", 403)
        is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # A browser sends no origin for a player or an image. A link to a page may come from anywhere.
        is_link = request.headers.get("sec-fetch-dest") == "document" and _is_page(request)
        if is_foreign or (request.headers.get("sec-fetch-site", "").endswith("-site") and not is_link):
            raise Refusal("origin", "requests from other sites are refused", 403)

    def _ask_for_token(self, request: Request) -> Response | None:
        """None if the request may go on."""
        if self._access.token is None or request.scope["path"].startswith("/static/"):
            return None
        # Cookies ignore ports, and two servers on one machine have two tokens.
        cookie = "speechner-" + "".join(filter(str.isalnum, request.headers["host"]))
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if _is_page(request) and self._access.accepts(request.query_params.get("token", "")):
            rest = request.url.remove_query_params("token")
            path = "/" + rest.path.lstrip("/\\") + (f"?{rest.query}" if rest.query else "")
            response = RedirectResponse(path, 303)
            response.set_cookie(cookie, self._access.token, httponly=True, secure=rest.scheme == "https")
            return response
        if self._access.accepts(bearer if scheme.lower() == "bearer" else request.cookies.get(cookie, "")):
            return None
        if _is_page(request):
            return self._sign_in(request)
        raise Refusal("token", "send the token in the header `Authorization: Bearer TOKEN`", 401)


def _is_page(request: Request) -> bool:
    return request.method == "GET" and not request.scope["path"].startswith("/api/")
