"""An OpenAI-compatible server on loopback that answers from a script. Its replies are simulated.

with scripted_server(lambda call: "Yes") as server:
    run("simulated", folder, base_url=server.url)
"""

import json
import random
import re
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from asktwice.data.names import CATEGORIES


@dataclass
class Call:
    """One request. `number` counts from 1."""

    number: int
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        if "messages" in self.body:
            return self.body["messages"][-1]["content"]
        return self.body["prompt" if "prompt" in self.body else "input"]


@dataclass
class Raw:
    """A whole response. A script may also return text, which is a reply, or a list, which is an embedding."""

    body: dict | list | str
    status: int = 200
    headers: dict = field(default_factory=dict)
    until: threading.Event | None = None  # Trickle white space before the body, until this is set.


def completion(content, finish="stop", *, logprobs=None, model="simulated", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish,
    }
    if logprobs:
        top = [{"token": token, "logprob": value} for token, value in logprobs.items()]
        choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    return Raw({"model": model, "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}})


def text_completion(text, finish="stop", *, logprobs=None):
    """A response of /completions."""
    choice = {"index": 0, "text": text, "finish_reason": finish, "logprobs": None}
    if logprobs:
        choice["logprobs"] = {
            "tokens": [text],
            "token_logprobs": [logprobs[text]],
            "top_logprobs": [logprobs],
        }
    return Raw(
        {"model": "simulated", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}
    )


def fault(status, message="Something went wrong", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw({"error": {"message": message, "type": code, "code": code}}, status, headers)


def simulated_model(categories=CATEGORIES):
    """A script for every task. It guesses at yes/no items, and knows only the concepts' categories.

    A reply follows from its prompt and how often that was asked, and not from the order in which threads arrive.
    """
    kinds, asked, lock = sorted(set(categories.values())), Counter(), threading.Lock()

    def script(call):
        prompt = call.prompt
        with lock:
            asked[prompt] += 1
            stream = random.Random(f"{asked[prompt]} {prompt}")
        if call.path.endswith("embeddings"):
            return [(categories[prompt] == kind) + stream.gauss(0, 0.2) for kind in kinds * 3]
        if found := re.search(r"word - (.+) or (.+) and not (.+?)\.", prompt):
            near = [option for option in found.groups()[:2] if categories[option] == categories[found[3]]]
            return f"The answer is {stream.choice(near or found.groups()[:2])}."
        if found := re.search(r"How similar is (.+) and (.+?)\?", prompt):
            return (
                f"The answer is {stream.randint(1, 3) + 4 * (categories[found[1]] == categories[found[2]])}."
            )
        if found := re.search(r"features of an? (.+)\.", prompt):
            return f"- Has {categories[found[1]]} parts\n- Can {stream.choice(['move', 'cut', 'swim'])}"
        return stream.choice(["Yes", "No"]) + stream.choice(["", ".", ", I believe so."])

    return script


@contextmanager
def scripted_server(script=None):
    """Serve `script(call)`. The server has `url`, `calls`, and `script`, which can be replaced."""
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                call = Call(len(server.calls) + 1, self.path, dict(self.headers), body)
                server.calls.append(call)
            answer = server.script(call)
            if isinstance(answer, list):
                answer = Raw({"model": "simulated", "data": [{"embedding": answer}]})
            if not isinstance(answer, Raw):
                answer = text_completion(answer) if "prompt" in body else completion(answer)
            content = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
            with suppress(ConnectionError):
                self.send_response(answer.status)
                length = {} if answer.until else {"Content-Length": len(content)}
                for name, value in {"Content-Type": "application/json", **length, **answer.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                while answer.until and not answer.until.wait(0.02):
                    self.wfile.write(b" ")
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), Handler)
    server.calls, server.script = [], script or simulated_model()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
