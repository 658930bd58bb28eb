// Getting the answers to the researcher: by JATOS, by a POST, or as a download.
"use strict";

const ATTEMPTS = 3;
const RETRY_MS = 1000;
const TIMEOUT_MS = 30000;
const JATOS_EVERY = 10; // Answers between updates, so that JATOS also shows who left early.

const ROUTE = window.jatos ? "jatos" : STUDY.results_url ? "url" : "download";

let jatosQueue = Promise.resolve();

// Each submission replaces the one before, so they must arrive in order.
function submitToJatos(sitting) {
  const submitted = jatosQueue.then(() => jatos.submitResultData(sitting.csv()));
  jatosQueue = submitted.catch(() => {});
  return submitted;
}

function reportProgress(sitting) {
  if (ROUTE === "jatos" && !sitting.finished && sitting.state.answered % JATOS_EVERY === 0) submitToJatos(sitting);
}

async function post(sitting) {
  // Plain text, so that the browser sends no preflight request.
  const options = { method: "POST", body: sitting.csv(), signal: AbortSignal.timeout?.(TIMEOUT_MS) };
  const response = await fetch(STUDY.results_url, options);
  if (!response.ok) throw new Error(`${STUDY.results_url}: ${response.status}`);
}

async function upload(sitting) {
  // jatos.js retries by itself.
  for (let attempt = 1; attempt <= (ROUTE === "jatos" ? 1 : ATTEMPTS); attempt++) {
    if (attempt > 1) await new Promise((resolve) => setTimeout(resolve, RETRY_MS * attempt));
    try {
      await (ROUTE === "jatos" ? submitToJatos(sitting) : post(sitting));
      return true;
    } catch (error) {
      console.warn(error);
    }
  }
  return false;
}

function download(sitting) {
  const link = document.createElement("a");
  // The byte order mark makes Excel read the file as UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", sitting.csv()], { type: "text/csv" }));
  link.download = `${STUDY.task}-${sitting.state.id}.csv`;
  link.click();
}

function markDelivered(sitting) {
  sitting.state.delivered = ROUTE;
  sitting.save();
}

// Resolves once the answers have arrived, or the participant holds them in a file.
async function deliver(sitting) {
  if (sitting.state.delivered === ROUTE) return;
  if (ROUTE === "download") {
    download(sitting);
    return markDelivered(sitting);
  }
  for (;;) {
    showPage("sending", heading("title") + paragraphs("sending"));
    if (await upload(sitting)) break;
    const html = heading("title") + paragraphs("not_sent");
    if ((await showPage("not-sent", html, ["retry", "download"])) === "download") return download(sitting);
  }
  markDelivered(sitting);
  if (ROUTE !== "jatos") return;
  // Without a completion link, JATOS goes on to its own end page.
  if (STUDY.completion_url) (jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax)();
  else jatos.endStudy();
}
