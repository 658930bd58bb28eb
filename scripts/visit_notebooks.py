"""Start JupyterLab in this folder as Binder does, and run each notebook in a kernel of its own, within a memory limit.

This is the last step of rehearse_binder.sh. Memory is the sum, over the server and every process under it, of each
one's peak resident size. That errs on the high side: peaks need not coincide, and shared pages count once for each.
"""

import argparse
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
import psutil
import requests
from jupyter_client import BlockingKernelClient
from requests.adapters import HTTPAdapter, Retry

FIRST_PAGE = "notebooks/00_overview.ipynb"
# A Binder host has many cores. The kernel is told so, to show what joblib would start there.
MANY_CORES = "import os; os.cpu_count = lambda: 64; os.sched_getaffinity = lambda _: set(range(64))"


class Failed(Exception):
    """What a visitor would have run into."""


class Lab:
    """A running JupyterLab, reached through its REST API."""

    def __init__(self, pid: int, runtime: Path) -> None:
        self.server, self.runtime = psutil.Process(pid), runtime
        self.url = json.loads((runtime / f"jpserver-{pid}.json").read_text())["url"]
        self.web = requests.Session()
        self.web.trust_env = False  # No proxy stands between us and loopback.
        # The server writes its address just before it listens.
        self.web.mount("http://", HTTPAdapter(max_retries=Retry(connect=8, read=0, backoff_factor=0.2)))
        self.peak = 0.0
        self._seen: set[psutil.Process] = set()

    def ask(self, method: str, address: str, **body: Any) -> requests.Response:
        reply = self.web.request(method, self.url + address, json=body or None, timeout=120)
        reply.raise_for_status()
        return reply

    def measure(self) -> float:
        """Add up the peak memory of the living processes, and return the largest such sum so far, in megabytes."""
        now, kilobytes = {self.server, *self.server.children(recursive=True)}, 0
        # Between fork and exec a child reports its parent's memory, so a process counts from its second sighting.
        for process in now & self._seen:
            with suppress(OSError):
                if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    kilobytes += int(found[1])
        self._seen, self.peak = now, max(self.peak, kilobytes * 1024 / 1e6)
        return self.peak

    def run(self, notebook: Path, megabytes: int) -> None:
        """Run every cell, and stop at the first error or as soon as memory passes the limit."""
        self.peak = 0
        opened = nbformat.from_dict(self.ask("GET", f"api/contents/{notebook}").json()["content"])
        kernel = {"name": opened.metadata.kernelspec.name}
        session = self.ask("POST", "api/sessions", path=str(notebook), type="notebook", kernel=kernel).json()
        file = str(self.runtime / f"kernel-{session['kernel']['id']}.json")
        client = BlockingKernelClient()
        client.load_connection_file(file)
        try:
            process = next(p for p in psutil.process_iter(["cmdline"]) if file in (p.info["cmdline"] or []))
            for code in (MANY_CORES, *(cell.source for cell in opened.cells if cell.cell_type == "code")):
                sent, reply = client.execute(code, allow_stdin=False), None
                while reply is None or reply["parent_header"]["msg_id"] != sent:
                    with suppress(Empty):
                        reply = client.get_shell_msg(timeout=0.05)
                    if self.measure() > megabytes:
                        raise Failed(f"over {megabytes} MB in the cell that begins {code[:60]!r}")
                    if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
                        raise Failed(f"the kernel died in the cell that begins {code[:60]!r}")
                if reply["content"]["status"] != "ok":
                    raise Failed("{ename}: {evalue}".format(**reply["content"]))
        finally:
            client.shell_channel.stop()
            self.ask("DELETE", f"api/sessions/{session['id']}")


@contextmanager
def jupyterlab() -> Iterator[Lab]:
    """JupyterLab under a base URL and with a token, as on Binder, and with none of the user's own settings."""
    token = secrets.token_hex()
    flags = ["--ip=127.0.0.1", "--ServerApp.base_url=/user/visitor/", "--no-browser", "--allow-root"]
    flags.append("--KernelManager.autorestart=False")  # A kernel that dies is a failure to report.
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"HOME": home, "JUPYTER_RUNTIME_DIR": home, "JUPYTER_TOKEN": token}
        command, log = [sys.executable, "-m", "jupyterlab", *flags], Path(home, "log")
        with log.open("w") as out, subprocess.Popen(command, env=env, stdout=out, stderr=out) as server:
            try:
                while not Path(home, f"jpserver-{server.pid}-open.html").exists():
                    if server.poll() is not None:
                        sys.exit(f"{log.read_text()}JupyterLab did not start.")
                    time.sleep(0.2)
                lab = Lab(server.pid, Path(home))
                lab.web.headers["Authorization"] = f"token {token}"
                yield lab
            finally:
                server.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/rehearse_binder.sh", description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all")
    parser.add_argument("--megabytes", type=int, default=2000, help="the limit (default: 2000)")
    args = parser.parse_args()
    notebooks, failures = args.notebooks or sorted(Path("notebooks").glob("*.ipynb")), 0
    with jupyterlab() as lab:
        if not (page := lab.ask("GET", "").url).endswith(f"/lab/tree/{FIRST_PAGE}"):
            sys.exit(f"JupyterLab opens at {page}, and not at {FIRST_PAGE}.")
        lab.ask("GET", f"api/contents/{FIRST_PAGE}")
        print(f"JupyterLab opens at {FIRST_PAGE}.", flush=True)
        for notebook in notebooks:
            # A visitor may open any notebook first, and then numba has yet to compile.
            for compiled in Path("src").rglob("*.nb[ic]"):
                compiled.unlink()
            began, verdict = time.monotonic(), "ok"
            try:
                lab.run(notebook, args.megabytes)
            except (Failed, requests.HTTPError) as failure:
                failures, verdict = failures + 1, f"FAILED: {failure}"
            seconds = time.monotonic() - began
            print(f"{notebook.stem:<28}{lab.peak:6.0f} MB{seconds:6.0f} s  {verdict}", flush=True)
    print(f"{len(notebooks) - failures} of {len(notebooks)} notebooks ran within {args.megabytes} MB.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
