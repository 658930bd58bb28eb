"""A loopback stand-in for DataPipe's /api/data/, written from the source and manual in jspsych/datapipe.

It makes the same checks in the same order, and starts as a new experiment does once collection is switched on:
with validation, which requires the column `trial_type`.
"""

import csv
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

EXPERIMENT = "Ab3dEf6hIj9L"


class _Handler(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        self.server.pipe.preflights += 1
        self._answer(204)

    def do_POST(self):
        pipe, body = self.server.pipe, self.rfile.read(int(self.headers["Content-Length"]))
        if urlsplit(self.path).path.rstrip("/") != "/api/data":
            return self.send_error(404)
        sent = json.loads(body) if self.headers.get_content_type() == "application/json" else {}
        if error := pipe.refusal(sent):
            return self._answer(400, {"error": error, "message": "Refused."})
        pipe.folder.mkdir(parents=True, exist_ok=True)
        (pipe.folder / sent["filename"]).write_bytes(sent["data"].encode())
        if pipe.stored_status == 504:  # The hosting layer gives up on a slow request, which still ends well.
            return self.send_error(504)
        return self._answer(pipe.stored_status, {"message": "Success"})

    def _answer(self, status, body=None):
        self.send_response(status)
        self.send_header("Access-Control-Allow-Origin", self.headers["Origin"] or "*")
        self.send_header("Access-Control-Allow-Headers", self.headers["Access-Control-Request-Headers"] or "")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() if body else b"")

    def log_message(self, *_):
        pass


class DataPipe:
    """Stores what it accepts in `folder`, and answers `stored_status`: 201, 202 for "queued", or 504.

    `name_taken` is the code for a file that exists. It was "OSF_FILE_EXISTS" before DataPipe had other storage.
    """

    def __init__(self, folder):
        self.folder, self.preflights = folder, 0
        self.active, self.finalized, self.most_sessions, self.required = True, False, None, ["trial_type"]
        self.stored_status, self.name_taken = 201, "FILE_EXISTS"
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.pipe = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/api/data/?experimentID={EXPERIMENT}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def files(self):
        return sorted(self.folder.glob("*"))

    def refusal(self, sent):
        """The code with which a submission is refused, or None."""
        if not all(sent.get(name) for name in ("experimentID", "filename", "data")):
            return "MISSING_PARAMETER"
        header, *rows = csv.reader(io.StringIO(sent["data"], newline=""))
        ragged = any(len(row) != len(header) for row in rows)
        refused = {
            "EXPERIMENT_NOT_FOUND": sent["experimentID"] != EXPERIMENT,
            "EXPERIMENT_FINALIZED": self.finalized,
            "DATA_COLLECTION_NOT_ACTIVE": not self.active,
            "SESSION_LIMIT_REACHED": self.most_sessions is not None and len(self.files) >= self.most_sessions,
            "INVALID_DATA": ragged or not set(self.required) <= set(header),
            self.name_taken: (self.folder / sent["filename"]).exists(),
        }
        return next((code for code, applies in refused.items() if applies), None)
