"""A server on loopback that speaks as much of OpenAI's protocol as Cellrole uses."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-a-key-that-must-show-nowhere"


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def completion(text, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Response({"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "authorization": self.headers["Authorization"], **body})
        reply = self.server.answer(body["messages"][-1]["content"])
        reply = completion(reply) if isinstance(reply, str) else reply
        content = json.dumps(reply.body).encode()
        with suppress(OSError):  # the client may have given up
            self.send_response(reply.status)
            for header in (("Content-Type", "application/json"), ("Content-Length", len(content)), *reply.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class AssistantServer(ThreadingHTTPServer):
    """`answer` takes a sheet's text, and gives the answer's text or a whole Response."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1", "OPENAI_API_KEY": KEY}

    @property
    def questions(self):
        return [request["messages"][-1]["content"] for request in self.requests]


@contextmanager
def assistant_server(answer):
    with AssistantServer(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
