// The course of a sitting: consent, instructions, trials, delivery and the last page.
"use strict";

function readLink() {
  // JATOS redirects, and hands the original parameters over itself.
  const given = { ...Object.fromEntries(new URLSearchParams(location.search)), ...window.jatos?.urlQueryParameters };
  const value = (name) => String(given[name] ?? "").trim();
  const id = value("PROLIFIC_PID") || value("participant");
  const link = {
    participant: id.startsWith("{{") ? "" : id, // Prolific's placeholder, in a link that it did not fill in.
    list: value("list"),
    setting: STUDY.settings.length ? value("setting") : "",
  };
  for (const [name, known] of [["list", STUDY.lists], ["setting", STUDY.settings]]) {
    if (link[name] && !known.includes(link[name])) {
      throw new Error(`The link has ${name}=${link[name]}, and this experiment has no such ${name}.`);
    }
  }
  return link;
}

async function showLastPage(sitting) {
  for (;;) {
    const sent = sitting.state.delivered === ROUTE && ROUTE !== "download";
    const code = { sitting: sitting.state.id };
    const html = heading("thanks") + paragraphs(sent ? "sent" : "downloaded") + paragraphs("receipt", code);
    const buttons = [
      ...(sitting.state.delivered === ROUTE ? [] : ["retry"]),
      "download",
      ...(sitting.link.participant ? [] : ["new_person"]),
    ];
    const pressed = await showPage("done", html, buttons, STUDY.completion_url);
    if (pressed === "new_person") return;
    if (pressed === "retry") await deliver(sitting);
    else download(sitting);
  }
}

// Resolves when the next person at this computer wants to start.
async function sit(sitting) {
  const returning = Boolean(sitting.state);
  if (!returning) {
    while (!(await askConsent())) await showPage("declined", heading("title") + paragraphs("declined"), ["back"]);
    sitting.begin();
    reportProgress(sitting);
  }
  if (!sitting.finished) {
    if ((await showInstructions(sitting, returning)) === "new_person") {
      if (sitting.state.answered) download(sitting);
      return;
    }
    await runTrials(sitting, () => reportProgress(sitting));
  }
  await deliver(sitting);
  await showLastPage(sitting);
}

async function main() {
  document.title = STUDY.wording.title;
  document.documentElement.lang = STUDY.wording.language;
  document.addEventListener("keydown", pressByKey);
  try {
    const sitting = new Sitting(readLink());
    window.addEventListener("beforeunload", (event) => {
      if (sitting.kept === false && !sitting.state?.delivered) event.preventDefault();
    });
    // Two tabs on one sitting would give two answers to one trial, so the tab that falls behind stops.
    window.addEventListener("storage", (event) => {
      if (event.key === sitting.key) showPage("other-tab", heading("title") + paragraphs("other_tab"));
    });
    for (;;) {
      await sit(sitting);
      sitting.forget();
    }
  } catch (error) {
    console.error(error);
    showPage("problem", heading("title") + paragraphs("problem", { problem: error.message }));
  }
}

if (window.jatos) jatos.onLoad(main);
else main();
