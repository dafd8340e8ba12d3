"""An explorer server on loopback, for the tests of the page."""

import http.client
import json
import socket
import threading
from contextlib import suppress

from sm213.explorer.answers import Explorer
from sm213.explorer.documents import Library
from sm213.explorer.server import LOOPBACK, Server

PROGRAM = "ld $5, r1\nld $7, r2\nadd r1, r2\nhalt\n"


class _Stoppable(Server):
    """When a process ends, so do its connections. This one ends them without ending."""

    def __init__(self, *arguments):
        self.connections = []
        super().__init__(*arguments)

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def stop(self):
        self.shutdown()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()


class Served:
    def __init__(self, drafts, program=None, port=0):
        self.library = Library(program and str(program), drafts)
        self.server = _Stoppable(Explorer(self.library, "multicycle"), port)
        self.url, self.port = self.server.url, self.server.server_port
        self._connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=300)
        self.file = next(iter(self.library.documents))
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()
        self.server.stop()

    def send(self, method, path, body=None, headers=None):
        """The response, and its body."""
        headers = {"Content-Type": "application/json"} | (headers or {})
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        return response, response.read()

    def ask(self, request, status=200, **fields):
        response, body = self.send("POST", f"/api/{request}", json.dumps({"tab": "t"} | fields))
        assert response.status == status, body
        return json.loads(body)

    def load(self, text, name="p.s", core="multicycle", **fields):
        answer = self.ask("load", text=text, name=name, core=core, **fields)
        assert answer["problems"] == []
        return answer["state"]

    def move(self, how=None, **fields):
        """The state when the move is over, however many slices it takes."""
        state = self.ask("move", how=how, **fields)["state"]
        while state["status"]["kind"] == "running":
            state = self.ask("move", how="more", **fields)["state"]
        return state
