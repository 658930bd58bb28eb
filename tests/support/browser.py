"""Playing an experiment in headless Chromium.

    with Browser(downloads) as browser:
        export = browser.play(experiment.links[0] + "&participant=p1", choose)

`choose(trial)` gets the trial's export columns (prompt, answer, anchor, concept1, concept2, feature), its
`number`, and `screen`, the text on show. It returns the reply as the export holds it: typed text, a concept,
a rating, "yes" or "no", or features one to a line.
"""

import json
import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]  # fmt: skip
# Shortens the blanks between trials, the guard against early presses and the waits between uploads. A test can
# also stop the date, or hold those waits until it lets time pass. The window's name keeps that across a reload.
_CLOCK = """{
  const [wait, cancel, date] = [setTimeout, clearTimeout, Date.now];
  const clock = () => JSON.parse(window.name || "{}");
  const held = new Map();
  let passed = 0, ids = 0;
  Date.now = () => clock().date ?? date();
  window.setTimeout = (action, ms, ...rest) => {
    if (!clock().hold || !ms) return wait(action, ms > 5000 ? ms : 0, ...rest);
    held.set(--ids, { action, due: passed + ms });
    return ids;
  };
  window.clearTimeout = (id) => held.delete(id) || cancel(id);
  window.passTime = async (ms) => {
    if (clock().date) window.name = JSON.stringify({ ...clock(), date: clock().date + ms });
    for (const end = passed + ms; passed < end; ) {
      await new Promise(wait);
      passed = Math.min(end, ...[...held.values()].map((timer) => timer.due));
      for (const [id, timer] of held) if (timer.due <= passed && held.delete(id)) timer.action();
    }
  };
}"""
_SCREEN = """
const [wanted, after, done] = arguments;
const look = () => {
  const shown = document.querySelector("[data-screen]");
  const name = shown?.dataset.screen, number = Number(shown?.dataset.trial);
  const guarded = document.querySelector("[data-guarded]") && !JSON.parse(window.name || "{}").hold;
  if (!wanted.includes(name) || number <= after || guarded) return requestAnimationFrame(look);
  const state = name === "problem" ? null : new Sitting(readLink()).state;
  done({ ...state?.trials[number - 1], name, number, sitting: state?.id, task: state && STUDY.task,
         screen: document.querySelector(".jspsych-content, .page").innerText });
};
look();
"""


def _program(variable, *names):
    found = next(filter(None, map(shutil.which, [os.environ.get(variable, ""), *names])), None)
    if found is None:
        raise RuntimeError(f"{names[0]} is not on PATH. Run tests/ensure_chromium.sh, or set {variable}.")
    return found


class Browser:
    """One Chromium with an empty profile, which can reach nothing but loopback."""

    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = _program("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
        for flag in _FLAGS + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            options, webdriver.ChromeService(_program("CHROMEDRIVER", "chromedriver"))
        )
        self.driver.set_script_timeout(60)
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _CLOCK})
        self.download_to(downloads)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def download_to(self, folder):
        self.downloads = Path(folder)
        self.downloads.mkdir(parents=True, exist_ok=True)
        behaviour = {"behavior": "allow", "downloadPath": str(self.downloads)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)

    def resize(self, width, height, phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})

    def set_clock(self, *, stopped=False, hold=False):
        """Stop the date, or hold every wait, until `pass_time`. With neither, the clock runs again."""
        clock = {"date": round(time.time() * 1000) if stopped else None, "hold": hold}
        self.driver.execute_script("window.name = arguments[0]", json.dumps(clock))

    def pass_time(self, ms):
        self.driver.execute_async_script("passTime(arguments[0]).then(arguments[1])", ms)

    def stored(self):
        """The sitting as the browser has saved it."""
        return self.driver.execute_script("return new Sitting(readLink()).state")

    def wait(self, *screens, after=0):
        """Wait for one of these screens, and if it is a trial, for one numbered above `after`."""
        return self.driver.execute_async_script(_SCREEN, screens, after)

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def press(self, action):
        self.find(f"[data-action={action}]")[0].click()

    def type(self, *keys):
        """Send keys to whatever has the focus."""
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def begin(self, link):
        """Open a link, consent, and leave the instructions."""
        self.driver.get(link)
        self.wait("consent")
        self.press("agree")
        self.wait("instructions")
        self.press("start")

    def answer(self, choose, most=None, keyboard=True, ends=("done", "not-sent")):
        """Answer trials until they end, or `most` of them. Returns each with its `reply`."""
        trials, number = [], 0
        while (trial := self.wait("trial", *ends, after=number))["name"] == "trial":
            if len(trials) == most:
                break
            trials.append(trial | {"reply": str(choose(trial))})
            self._reply(trials[-1], keyboard)
            number = trial["number"]
        return trials

    def _reply(self, trial, keyboard):
        reply = trial["reply"]
        if trial["task"] in {"comprehension", "listing"}:
            if not reply:
                self.find("[name=unknown]")[0].click()
            lines = reply.split("\n")
            self.type(Keys.ENTER.join(lines))
            if not keyboard or not reply:
                self.find("[type=submit]")[0].click()
            else:
                self.type(Keys.ENTER * (2 if trial["task"] == "listing" and len(lines) < 10 else 1))
            return
        keys = {
            "triplets": {trial.get("concept1"): Keys.LEFT, trial.get("concept2"): Keys.RIGHT},
            "odd-one-out": {trial.get(f"concept{key}"): key for key in "123"},
            "ratings": {key: key for key in "1234567"},
            "verification": {"yes": "y", "no": "n"},
        }[trial["task"]]
        if keyboard:
            self.type(keys[reply])
        else:
            self.find(".choice")[list(keys).index(reply)].click()

    def downloaded(self, sitting):
        """The file of this sitting, once the browser has written it."""
        for _ in range(1200):
            if found := [file for file in self.downloads.glob(f"*{sitting}.csv") if file.stat().st_size]:
                return found[0]
            time.sleep(0.05)
        raise AssertionError(f"Nothing was downloaded for {sitting}.")

    def play(self, link, choose, keyboard=True):
        """One whole sitting that ends in a download. Returns the file."""
        self.begin(link)
        self.answer(choose, keyboard=keyboard)
        return self.downloaded(self.wait("done")["sitting"])
