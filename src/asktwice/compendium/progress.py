"""A progress bar under any notebook cell that runs for more than a few seconds while someone is watching.

The numbered notebooks turn it on with `begin`, and any other with `%load_ext asktwice.compendium.progress`.
"""

import time
import uuid
from threading import Event, Thread
from typing import Any

from asktwice.stats.resampling import under_way

_DELAY = 2.0  # Seconds before the bar appears.
_TICK = 1.0


def load_ipython_extension(shell: Any) -> None:
    """Show the bar in this kernel from the next cell on."""
    bar = _Bar(shell)
    shell.events.register("pre_run_cell", bar.start)
    shell.events.register("post_run_cell", bar.stop)


class _Bar:
    def __init__(self, shell: Any) -> None:
        self._shell, self._finished = shell, Event()
        self._thread: Thread | None = None

    def start(self, _: object) -> None:
        # JupyterLab offers to pass on what a person types. papermill, nbconvert and nbval do not, and the outputs
        # that they store or compare must hold no bar.
        if getattr(self._shell, "parent_header", {}).get("content", {}).get("allow_stdin"):
            self._finished.clear()
            self._thread = Thread(target=self._draw, args=[self._shell.display_pub], daemon=True)
            self._thread.start()

    def stop(self, _: object) -> None:
        if self._thread:
            self._finished.set()
            self._thread.join()
            self._thread = None

    def _draw(self, publisher: Any) -> None:
        began, place, shown = time.monotonic(), {"display_id": uuid.uuid4().hex}, False
        while not self._finished.wait(_TICK if shown else _DELAY):
            publisher.publish(_picture(time.monotonic() - began), transient=place, update=shown)
            shown = True
        if shown:
            publisher.publish({"text/plain": "", "text/html": ""}, transient=place, update=True)


def _picture(seconds: float) -> dict[str, str]:
    """The time so far, and the share done of any resampling. Other steps, such as a fit in R, have no known length."""
    text, filled = f"Working for {seconds:.0f} s", ""
    for tally in under_way[:1]:
        text += f", with {tally.done} of this step's {tally.total} parts done"
        filled = f' value="{tally.done}" max="{tally.total}"'
    return {"text/plain": text, "text/html": f"<progress{filled}></progress> {text}"}
