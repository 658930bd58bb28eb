// The pages before and after the trials. All wording and materials are escaped: only consent.html is HTML.
"use strict";

const PAGE = document.getElementById("page");

const escaped = (text) => String(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

// What stops the study or an upload. Its message, such as a file's name or a status, is the same in every language.
class Problem extends Error {}

// A text with its {placeholders} filled.
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (whole, key) => values[key] ?? whole);

// A reference or an error code, which is in no language. It runs from left to right, whatever its sentence does.
const asCode = (text) => `<bdi dir="ltr">${escaped(text)}</bdi>`;

// The values are numbers, or come from `asCode`.
function asParagraphs(text, values = {}) {
  return escaped(text).split(/\n\s*\n/).filter(Boolean).map((part) => `<p>${filled(part, values)}</p>`).join("");
}

// A piece of wording by its name, as HTML.
const say = (name, values = {}) => escaped(filled(STUDY.wording[name], values));
const paragraphs = (name, values) => asParagraphs(STUDY.wording[name], values);
const heading = (name) => `<h1 tabindex="-1">${say(name)}</h1>`;

function clearPage() {
  PAGE.replaceChildren();
  PAGE.className = "";
  PAGE.removeAttribute("tabindex");
  window.scrollTo(0, 0);
}

// Shows a page with buttons, which are named by their wording. Resolves to the name of the one pressed.
function showPage(screen, html, buttons = [], link = "") {
  clearPage();
  const actions = [
    link && `<a class="jspsych-btn" data-action="complete" href="${escaped(link)}">${say("complete")}</a>`,
    ...buttons.map((name) => `<button class="jspsych-btn" data-action="${name}">${say(name)}</button>`),
  ];
  PAGE.innerHTML = `<div class="page" data-screen="${screen}">${html}
    <div class="actions">${actions.join("")}</div></div>`;
  typeset(PAGE);
  guard();
  // The focus starts at the top and never on a button, so that Space scrolls and Enter alone skips no page.
  PAGE.querySelector("h1[tabindex]")?.focus({ preventScroll: true });
  return new Promise((resolve) => {
    for (const button of PAGE.querySelectorAll(".actions button")) {
      button.addEventListener("click", () => resolve(button.dataset.action));
    }
  });
}

async function askConsent() {
  // A page opened from disk may not fetch its neighbours, but it may frame them.
  let html = `<iframe src="consent.html" title="${say("title")}"></iframe>`;
  if (location.protocol !== "file:") {
    const response = await fetch("consent.html", { cache: "no-cache" }).catch(() => null);
    if (!response?.ok) throw new Problem(response ? `consent.html: ${response.status}` : "consent.html");
    html = await response.text();
  }
  return (await showPage("consent", html, ["agree", "decline"])) === "agree";
}

function showInstructions(sitting, returning) {
  const { trials, answered, setting } = sitting.state;
  const minutes = Math.max(1, Math.round(((trials.length - answered) * STUDY.seconds_per_trial) / 60));
  const values = { trials: trials.length, answered, minutes, seconds: STUDY.time_limit?.toLocaleString() };
  const html = [
    heading("title"),
    returning ? paragraphs("welcome_back", values) : "",
    ...STUDY.screens[setting].instructions.map((text) => asParagraphs(text, values)),
    paragraphs(STUDY.time_limit ? "timed_pace" : "pace", values),
  ];
  const buttons = returning ? ["resume", ...(sitting.link.participant ? [] : ["new_person"])] : ["start"];
  return showPage("instructions", html.join(""), buttons);
}
