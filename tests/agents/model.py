"""A stand-in for the model: a loopback Messages API whose replies come from a function."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from a3d.paths import PROMPTS

KEY = "sk-test-0123456789abcdef"


def call(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


SUBMIT, ACCEPT = call("submit", summary="Done."), call("verdict", accept=True, reasons="Sound.")


def role_of(request):
    return next(path.stem for path in PROMPTS.glob("*.md") if request["system"].endswith(path.read_text()))


def last_answer(request):
    return json.dumps(request["messages"][-1])


def obedient(request):
    """Uses the stage's own tool, and accepts whatever it is to verify."""
    role = role_of(request)
    if role in ("verifier", "arbiter"):
        return [ACCEPT if role == "verifier" else call("route", side="design", reasons="It differs.")]
    if role == "workload_analyst":
        return [call("write_file", path="report.md", text="It adds numbers."), SUBMIT]
    if role == "final_check":
        return [SUBMIT]
    return [call(request["tools"][0]["name"]), SUBMIT]


def scripted(**replies):
    """Each named role gives its replies in turn and then repeats the last. Other roles are obedient."""
    waiting = {role: list(turns) for role, turns in replies.items()}

    def answer(request):
        turns = waiting.get(role_of(request))
        return obedient(request) if turns is None else turns.pop(0) if turns[1:] else turns[0]

    return answer


class Model:
    """`answer` returns content blocks, a dict of message fields, or an HTTP status with a message."""

    def __init__(self):
        self.answer, self.requests = obedient, []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                model.requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                status, body = model.respond(request)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "5")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def respond(self, request):
        reply = self.answer(request)
        if isinstance(reply, tuple):
            return reply[0], {"type": "error", "error": {"type": "api_error", "message": reply[1]}}
        fields = reply if isinstance(reply, dict) else {"content": reply}
        content = [
            block | {"id": f"toolu_{len(self.requests)}_{n}"} if block["type"] == "tool_use" else block
            for n, block in enumerate(fields["content"])
        ]
        usage = {"input_tokens": len(json.dumps(request)) // 4, "output_tokens": len(json.dumps(content)) // 4}
        ending = "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"
        message = {"id": "msg", "type": "message", "role": "assistant", "model": request["model"], "usage": usage}
        return 200, message | {"stop_reason": ending} | fields | {"content": content}

    @property
    def roles(self):
        return [role_of(request) for request in self.requests]
