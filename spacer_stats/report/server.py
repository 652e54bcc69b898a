"""Serving the live page to this machine alone."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from ..base.files import blaming
from .live import LivePage

LOOPBACK = "127.0.0.1"
POLICY = (
    "default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'none'"
)
HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": POLICY}


def _web_app(page: LivePage) -> Starlette:
    async def the_page(request: Request) -> Response:
        version, text = page.shown
        if request.query_params.get("seen") == version:
            return Response(status_code=204, headers=HEADERS)  # nothing new
        return HTMLResponse(text, headers=HEADERS)

    # Or else a site could point its own name at this machine, and read the page.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return Starlette(routes=[Route("/", the_page)], middleware=[hosts])


@contextmanager
def serving(page: LivePage, port: int) -> Iterator[str]:
    """Yields the page's address."""
    with blaming(f"Port {port}"):
        listener = socket.create_server((LOOPBACK, port))
    config = uvicorn.Config(
        _web_app(page), log_level="error", lifespan="off", ws="none"
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    _, port = listener.getsockname()  # for port 0, the system has picked one
    try:
        yield f"http://{LOOPBACK}:{port}/"
    finally:
        server.should_exit = True
        thread.join(timeout=2)
        listener.close()
