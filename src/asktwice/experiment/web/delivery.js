// Getting the answers to the researcher: by JATOS, by a POST to a server or to DataPipe, or as a download.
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

function reportProgress(sitting, every = JATOS_EVERY) {
  if (ROUTE === "jatos" && !sitting.finished && sitting.state.answered % every === 0) submitToJatos(sitting);
}

const fileName = (sitting) => `${STUDY.task}-${sitting.state.id}.csv`;

async function post(request) {
  const options = { method: "POST", ...request, signal: AbortSignal.timeout?.(TIMEOUT_MS) };
  const response = await fetch(STUDY.results_url, options);
  // Most redirects turn the POST into a GET, whose success says nothing about the answers, and a script cannot
  // tell which kind it met. They are followed all the same, since a 307 or 308 does pass the answers on.
  if (response.redirected) throw new Problem(`HTTP redirect: ${response.url}`);
  return response;
}

async function postToServer(sitting) {
  // Plain text, so that the browser sends no preflight request.
  const response = await post({ body: sitting.csv() });
  if (!response.ok) throw new Problem(`HTTP ${response.status}`);
}

async function postToDataPipe(sitting) {
  const body = JSON.stringify({ experimentID: STUDY.datapipe, filename: fileName(sitting), data: sitting.csv() });
  const response = await post({ body, headers: { "Content-Type": "application/json" } });
  if (response.ok) return;
  const { error = "" } = await response.json().catch(() => ({}));
  // Only this sitting has this file name, so an earlier attempt arrived and its answer was lost.
  if (!/^(OSF_)?FILE_EXISTS$/.test(error)) throw new Problem(`HTTP ${response.status} ${error}`);
}

// Says whether the answers arrived. If a server refused them, `sitting.refusal` says how.
async function upload(sitting) {
  const submit = ROUTE === "jatos" ? submitToJatos : STUDY.datapipe ? postToDataPipe : postToServer;
  // jatos.js retries by itself.
  for (let attempt = 1; attempt <= (ROUTE === "jatos" ? 1 : ATTEMPTS); attempt++) {
    if (attempt > 1) await new Promise((resolve) => setTimeout(resolve, RETRY_MS * attempt));
    try {
      await submit(sitting);
      return true;
    } catch (error) {
      console.warn(error);
      sitting.refusal = error instanceof Problem ? error.message : "";
    }
  }
  return false;
}

function download(sitting) {
  const link = document.createElement("a");
  // The byte order mark makes Excel read the file as UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", sitting.csv()], { type: "text/csv" }));
  link.download = fileName(sitting);
  link.click();
}

function markDelivered(sitting) {
  Object.assign(sitting.state, { delivered: ROUTE, run: sitting.link.run });
  sitting.save();
}

// Resolves to "sent" or "failed". It goes on whatever page is shown, and is `sitting.sending` until then.
async function send(sitting) {
  const arrived = await upload(sitting);
  sitting.sending = null;
  if (!arrived) return "failed";
  markDelivered(sitting);
  // Without a completion link, JATOS goes on to its own end page.
  if (ROUTE === "jatos" && STUDY.completion_url) (jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax)();
  else if (ROUTE === "jatos") jatos.endStudy();
  return "sent";
}

// Resolves once the answers have arrived, or the participant holds them in a file.
async function deliver(sitting) {
  if (sitting.state.delivered === ROUTE) return;
  if (ROUTE === "download") {
    download(sitting);
    return markDelivered(sitting);
  }
  let outcome = "retry";
  while (outcome === "retry") {
    sitting.sending ??= send(sitting);
    // An upload can hang for minutes, so the download is on offer from the start.
    const pressed = showPage("sending", heading("title") + paragraphs("sending"), ["download"]);
    outcome = await Promise.race([sitting.sending, pressed]);
    if (outcome === "failed") {
      const cause = sitting.refusal ? `<p class="hint">${asCode(sitting.refusal)}</p>` : "";
      outcome = await showPage("not-sent", heading("title") + paragraphs("not_sent") + cause, ["retry", "download"]);
    }
  }
  if (outcome === "download") download(sitting);
}
