"""The HTTP server. It gives out the page's own files, and passes JSON to `answers.Explorer`."""

import json
import os
import re
import socket
import socketserver
import sys
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from sm213.asm import InputError

from .answers import Explorer, NoProgram
from .fields import Fields

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 2 << 20

_PAGE = Path(__file__).parent / "page"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
#: Any port will do, as `ssh -L` may forward another one here.
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.I)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def is_strangers(table: str, their_port: int, our_port: int, user: int) -> bool:
    """Does Linux's table of sockets show that another user made this connection?

    On a course's shared server, everyone can reach loopback. Root passes, as WSL's relay is root's.
    """
    return any(
        int(row[7]) not in (user, 0) or row[9] == "0"  # a closed socket no longer says whose it is
        for row in map(str.split, table.splitlines())
        if row[1].endswith(f":{their_port:04X}") and row[2].endswith(f":{our_port:04X}")
    )


class Server(ThreadingHTTPServer):
    """Port 0 stands for any that is free."""

    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64  # a browser asks for all of the page's modules at once

    def __init__(self, explorer: Explorer, port: int) -> None:
        self.explorer = explorer
        self.files = {f"/{path.name}": path for path in _PAGE.iterdir() if path.suffix in _TYPES}
        self.files["/"] = self.files["/index.html"]
        super().__init__((LOOPBACK, port), _Handler)

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # HTTPServer's own asks DNS for our name
        self.server_port = self.server_address[1]

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/"

    def verify_request(self, request: Any, client_address: Any) -> bool:
        tables = [path for path in _SOCKET_TABLES if os.access(path, os.R_OK)]
        if sys.platform != "linux" or not tables:
            return True
        table = "".join(path.read_text() for path in tables)
        if is_strangers(table, client_address[1], self.server_port, os.getuid()):
            return False
        # One that was reset has left the table, but what it sent can still be read.
        return not request.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when a tab is closed
            super().handle_error(request, client_address)


class _Refusal(Exception):
    """An HTTP status and its reason."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # with it, each step would wait 40 ms
    timeout = 300

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        if status not in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST):
            headers["Connection"] = "close"  # the request's body may be unread
        for name, value in (headers | _HEADERS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _send_json(self, status: int, value: object) -> None:
        self._send(status, "application/json", json.dumps(value, separators=(",", ":")).encode())

    def _check_sender(self) -> None:
        """Another site can make a browser send requests here, but cannot forge these headers."""
        host = ",".join(self.headers.get_all("Host", []))
        if not _OUR_HOST.fullmatch(host):
            raise _Refusal(HTTPStatus.FORBIDDEN, f"this server answers only at {self.server.url}")
        if any(origin != f"http://{host}" for origin in self.headers.get_all("Origin", [])):
            raise _Refusal(HTTPStatus.FORBIDDEN, "this server answers only its own page")

    def do_GET(self) -> None:
        try:
            self._check_sender()
            path = self.server.files.get(self.path.partition("?")[0])
            if path is None:
                raise _Refusal(HTTPStatus.NOT_FOUND, "there is no such page")
        except _Refusal as refusal:
            self._send_json(refusal.args[0], {"error": refusal.args[1]})
        else:
            self._send(HTTPStatus.OK, _TYPES[path.suffix], path.read_bytes())

    def _read_fields(self) -> Fields:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "the request must state its length")
        if int(length) > MAX_REQUEST_BYTES:
            reason = f"the request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB"
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        body = self.rfile.read(int(length))
        if self.headers.get_content_type() != "application/json":  # which no form can send
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the request must be JSON")
        try:
            return Fields(json.loads(body))
        except (ValueError, RecursionError):
            raise InputError("the request is not valid JSON") from None

    def do_POST(self) -> None:
        try:
            self._check_sender()
            fields = self._read_fields()
            answer = self.server.explorer.answers.get(self.path)
            if answer is None:
                raise _Refusal(HTTPStatus.NOT_FOUND, "there is no such request")
            status, reply = HTTPStatus.OK, answer(fields)
        except _Refusal as refusal:
            status, reply = refusal.args[0], {"error": refusal.args[1]}
        except NoProgram:
            status, reply = HTTPStatus.GONE, {"error": "this tab has no program loaded"}
        except InputError as error:
            status, reply = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        except (ConnectionError, TimeoutError):
            raise
        except Exception as error:
            traceback.print_exc()
            reply = {"error": f"the server failed with {error!r}; its terminal has the details"}
            status = HTTPStatus.INTERNAL_SERVER_ERROR
        self._send_json(status, reply)
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:  # a browser listens once it has sent all
            self.rfile.read(min(int(self.headers["Content-Length"]), 16 * MAX_REQUEST_BYTES))
