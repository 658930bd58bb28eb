"""A loopback web server for experiments, which also takes posted results and can stand in for JATOS."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

SMALL_CONCEPTS = {"Cat": "animal", "Dog": "animal", "Saw": "tool", "Crème brûlée": "food"}
# The part of jatos.js that an experiment uses, written from JATOS's reference.
_JATOS = """
const call = (path, body) =>
  fetch(`${path}?RUN`, { method: "POST", body }).then((r) => r.ok || Promise.reject(r.status));
window.jatos = {
  onLoad(start) { setTimeout(() => { Object.assign(jatos, FACTS); start(); }, 20); },
  submitResultData: (text) => call("/results", text),
  endStudyAjax: () => call("/end", "stayed"),
  endStudy: () => call("/end", "redirected"),
};
"""


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        if self.path.endswith("/jatos.js") and site.jatos is not None:
            facts = {"urlQueryParameters": site.jatos, "studyResultUuid": site.run}
            self._answer(200, _JATOS.replace("RUN", site.run).replace("FACTS", json.dumps(facts)))
        else:
            super().do_GET()

    def do_POST(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path, _, run = self.path.partition("?")
        site.answering.wait(60)
        if site.redirect and path == "/moved":
            return self._answer(site.redirect, location="/")
        if site.failing or run in site.ended_runs:
            return self._answer(503 if site.failing else 403)
        if path == "/end":
            site.ended_runs.append(run)
        (site.ended if path == "/end" else site.posted).append(body)
        site.arrived.set()
        return self._answer(200)

    def _answer(self, status, text="", location=""):
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Type", "text/javascript")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Site:
    """Serves `folder`. Set `failing` to refuse uploads, and clear `answering` to let them hang.

    Set `redirect` to a status, with which a post to /moved is sent on to the site's front page.
    Set `jatos` to a link's parameters to be JATOS, and `run` to start another run. One that has ended takes no more.
    """

    def __init__(self, folder):
        self.failing, self.jatos, self.posted, self.ended = False, None, [], []
        self.run, self.ended_runs, self.redirect = "first", [], None
        self.arrived, self.answering = threading.Event(), threading.Event()
        self.answering.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def wait_until(self, condition):
        while not condition():
            assert self.arrived.wait(60), "Nothing more reached the server."
            self.arrived.clear()
