"""An OpenAI-compatible endpoint on the loopback, that fails as it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(content, finish_reason="stop", **more):
    content = content if isinstance(content, str) else json.dumps(content)
    return 200, {}, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]}


def with_usage(response, sent, written):
    status, headers, content = response
    return status, headers, content | {"usage": {"prompt_tokens": sent, "completion_tokens": written}}


def too_long(context):
    """llama.cpp's answer to a request that does not fit its context."""
    message = f"request (9000 tokens) exceeds the available context size ({context} tokens)"
    error = {"code": 400, "message": message, "type": "exceed_context_size_error", "n_ctx": context}
    return 400, {}, {"error": error}


def data_of(body):
    """The data that a request holds beside its instructions."""
    return json.loads(body["messages"][-1]["content"])


def fitting(body, cites=(1,)):
    """A reply of the shape that `body` asks for."""
    wanted = body["response_format"]["json_schema"]["schema"]["properties"]
    full = {
        "title": "A title",
        "lead": "A lead.",
        "questions": ["Who plays the drum kit?"],
        "statements": [{"cites": cites, "text": "The model says."}],
    }
    return reply({name: full[name] for name in wanted})


class Stub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = fitting
        self.bodies, self.headers, self.models = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def first(self, *responses):
        """Gives `responses` in turn, and fitting replies after them."""
        waiting = list(responses)
        self.respond = lambda body: waiting.pop(0) if waiting else fitting(body)

    def handle_error(self, request, client_address):
        """A client that has timed out has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self._send(*self.server.respond(body))

    def do_GET(self):
        self._send(200, {}, {"data": [{"id": name} for name in self.server.models]})

    def _send(self, status, headers, content):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
