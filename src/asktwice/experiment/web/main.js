// The course of a sitting: consent, instructions, trials, delivery and the last page.
"use strict";

function readLink() {
  // JATOS redirects, and hands the original parameters over itself. It starts us even if it could not get them.
  if (window.jatos && !jatos.urlQueryParameters) throw new Problem("JATOS");
  const given = { ...Object.fromEntries(new URLSearchParams(location.search)), ...window.jatos?.urlQueryParameters };
  // Prolific's placeholder, in a link that it did not fill in, is no value.
  const value = (name) => String(given[name] ?? "").trim().replace(/^\{[{%].*/, "");
  const link = {
    participant: value("PROLIFIC_PID") || value("participant"),
    list: value("list"),
    setting: STUDY.settings.length ? value("setting") : "",
    run: String(window.jatos?.studyResultUuid ?? window.jatos?.studyResultId ?? ""),
  };
  for (const [name, known] of [["list", STUDY.lists], ["setting", STUDY.settings]]) {
    if (link[name] && !known.includes(link[name])) throw new Problem(`${name}=${link[name]}`);
  }
  return link;
}

async function showLastPage(sitting) {
  for (;;) {
    const sent = sitting.state.delivered === ROUTE && ROUTE !== "download";
    const code = { sitting: asCode(sitting.state.id) };
    const html = heading("thanks") + paragraphs(sent ? "sent" : "downloaded") + paragraphs("receipt", code);
    const buttons = [
      ...(sitting.state.delivered === ROUTE ? [] : ["retry"]),
      "download",
      // A JATOS run that has ended takes nothing more, so there the next person opens the link again.
      ...(sitting.link.participant || ROUTE === "jatos" ? [] : ["new_person"]),
    ];
    const page = showPage("done", html, buttons, STUDY.completion_url);
    const pressed = await Promise.race([page, sitting.sending ?? page]);
    if (pressed === "new_person") return;
    if (pressed === "retry") await deliver(sitting);
    if (pressed === "download") download(sitting);
  }
}

// Resolves when the next person at this computer wants to start.
async function sit(sitting) {
  const returning = Boolean(sitting.state);
  if (!returning) {
    const declined = heading("title") + paragraphs("declined") + paragraphs("return_submission");
    while (!(await askConsent())) await showPage("declined", declined, ["back"]);
    sitting.begin();
    reportProgress(sitting);
  }
  if (!sitting.finished) {
    if ((await showInstructions(sitting, returning)) === "new_person") {
      if (sitting.state.answered) download(sitting);
      return;
    }
    if (returning) reportProgress(sitting, 1);
    await runTrials(sitting, () => reportProgress(sitting));
  }
  await deliver(sitting);
  await showLastPage(sitting);
}

async function main() {
  document.addEventListener("keydown", pressByKey);
  PAGE.addEventListener("click", ignoreEarlyPress, true);
  window.addEventListener("resize", () => typeset(PAGE));
  let sitting;
  window.addEventListener("beforeunload", (event) => {
    if (sitting?.kept === false && !sitting.state?.delivered) event.preventDefault();
  });
  // The time spent on a trial is stored as the page goes. A phone may close a hidden page with no further event.
  for (const going of ["pagehide", "visibilitychange"]) {
    window.addEventListener(going, () => {
      if (sitting?.clockRuns && (going === "pagehide" || document.hidden)) sitting.save();
    });
  }
  // Two tabs on one sitting would give two answers to one trial, so the tab that falls behind stops.
  window.addEventListener("storage", (event) => {
    if (event.key !== sitting?.key) return;
    sitting.closed = true;
    showPage("other-tab", heading("title") + paragraphs("other_tab"));
  });
  try {
    for (;;) {
      sitting = new Sitting(readLink());
      await sit(sitting);
      sitting.forget();
    }
  } catch (error) {
    console.error(error);
    const problem = asCode(error instanceof Problem ? error.message : error);
    showPage("problem", heading("title") + paragraphs("problem", { problem }));
  }
}

// index.html sets `failure`, and shows it, if a file did not load.
if (!window.failure) {
  if (window.jatos) jatos.onLoad(main);
  else main();
}
