"""A webhook receiver on loopback, whose answers a test scripts, and an alert to send it."""

import base64
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import orjson

from schemas.time import to_text

SECRET = "whsec_" + base64.b64encode(b"a key that is for the tests alone").decode()
HANG = "hang"


def alert(id="a1", lasts=60, **fields):
    expires = to_text(round((time.time() + lasts) * 1000))
    base = {"id": id, "expires": expires, "audience": "player", "rule": "streak", "server": "guk"}
    return orjson.dumps(base | fields)


class Request(NamedTuple):
    at: float
    headers: dict
    body: bytes


class Receiver(ThreadingHTTPServer):
    """`answers[path]` lists statuses, (status, headers) or HANG. The last stands for all later."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Answering)
        self.answers = defaultdict(lambda: [204])
        self.requests = defaultdict(list)
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def ids(self, path):
        return [request.headers["webhook-id"] for request in self.requests[path]]

    def __exit__(self, *exception):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Answering(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path[1:]
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        answers = self.server.answers[path]
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests[path].append(Request(time.time(), headers, body))
        if answer == HANG:
            self.server.closed.wait()
            return
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
