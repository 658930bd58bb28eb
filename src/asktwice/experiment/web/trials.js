// The jsPsych trial for a task's screen. `reply` turns what the plugin returns into the export's reply.
"use strict";

function withButtons(stimulus, screen, words) {
  const button = ({ label, key, key_label }) => {
    const parts = [`<span>${escaped(filled(label, words))}</span>`, `<kbd aria-hidden="true">${key_label}</kbd>`];
    if (screen.button_style === "scale") parts.reverse();
    return `<button class="jspsych-btn choice" aria-keyshortcuts="${key}">${parts.join("")}</button>`;
  };
  return {
    type: jsPsychHtmlButtonResponse,
    stimulus,
    choices: screen.buttons.map(button),
    button_html: (html) => html,
    button_layout: "flex",
    // The left arrow means the left button in every language.
    css_classes: [screen.button_style, ...(screen.buttons.some(({ key }) => key === "ArrowLeft") ? ["arrows"] : [])],
    reply: (index) => filled(screen.buttons[index].reply, words),
  };
}

function textField(number, attributes) {
  return `<input type="text" id="line${number}" name="line${number}" maxlength="1000" autocapitalize="off"
    ${attributes}>`;
}

const typedText = ({ unknown, ...lines }) => Object.values(lines).map((line) => line.trim()).filter(Boolean).join("\n");

function withFields(stimulus, count) {
  let fields = textField(1, 'aria-labelledby="question" enterkeyhint="go"');
  if (count > 1) {
    const lines = range(1, count + 1).map((number) => {
      const label = say("feature_line", { number });
      return textField(number, `aria-label="${label}" placeholder="${label}" enterkeyhint="next"`);
    });
    fields = `<div class="features">${lines.join("")}</div>
      <label class="unknown"><input type="checkbox" name="unknown"> ${say("unknown_word")}</label>`;
  }
  return {
    type: jsPsychSurveyHtmlForm,
    html: stimulus + fields,
    button_label: say("next"),
    autofocus: "line1",
    reply: typedText,
  };
}

function pluginFor(trial, screen) {
  const words = {
    ...trial,
    options: STUDY.options?.[trial.options ?? ""],
    ...STUDY.concepts?.find((one) => one.concept === trial.concept1),
    ...STUDY.features?.find((one) => one.feature === trial.feature)?.words,
  };
  const line = (text, attributes) => (text ? `<p ${attributes}>${escaped(filled(text, words))}</p>` : "");
  const stimulus = line(screen.hint, 'class="hint"') + line(screen.stimulus, `class="${screen.style}" id="question"`);
  return screen.lines ? withFields(stimulus, screen.lines) : withButtons(stimulus, screen, words);
}

// Keeps what is typed or ticked across a reload, and refuses an empty answer.
function watchForm(element, sitting) {
  const lines = [...element.querySelectorAll("input[type=text]")];
  const { unknown } = element.elements;
  const check = () => {
    const given = lines.some((line) => line.value.trim()) || unknown?.checked;
    lines[0].setCustomValidity(given ? "" : STUDY.wording.empty_answer);
  };
  for (const line of lines) line.value = sitting.state.draft[line.name] ?? "";
  if (unknown) unknown.checked = "unknown" in sitting.state.draft;
  check();
  element.addEventListener("input", () => {
    sitting.state.draft = Object.fromEntries(new FormData(element));
    sitting.save();
    check();
  });
  element.addEventListener("keydown", (event) => {
    const next = lines[lines.indexOf(event.target) + 1];
    if (event.key === "Enter" && !event.isComposing && next && event.target.value?.trim() && next !== lines[0]) {
      event.preventDefault();
      next.focus();
    }
  });
}

function pressByKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Where a keyboard has other letters or digits, the key in the same place serves.
  const inPlace = /^[^a-z\d]$/i.test(event.key) && event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const button = [...PAGE.querySelectorAll(".choice")].find(
    (one) => one.getAttribute("aria-keyshortcuts").toLowerCase() === (inPlace || event.key)?.toLowerCase(),
  );
  // A key that is held down must not answer trial after trial.
  if (button || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (button && !event.repeat) button.click();
}

// Makes ready what a plugin has just drawn, and returns the element that holds it.
function present(jsPsych, sitting, marks) {
  const content = jsPsych.getDisplayElement();
  jsPsych.progressBar.progress = sitting.state.answered / sitting.state.trials.length;
  Object.assign(content.firstElementChild.dataset, marks);
  typeset(PAGE);
  window.scrollTo(0, 0);
  guard();
  return content;
}

function question(jsPsych, sitting, trial, onAnswer) {
  const { reply, ...parameters } = pluginFor(trial, STUDY.screens[sitting.state.setting]);
  let stopClock;
  return {
    ...parameters,
    on_load() {
      const content = present(jsPsych, sitting, { screen: "trial", trial: sitting.state.answered + 1 });
      if (content.querySelector("form")) watchForm(content.querySelector("form"), sitting);
      if (!STUDY.time_limit) return;
      sitting.startClock();
      stopClock = countDown(content, sitting, () => jsPsych.finishTrial({}));
    },
    on_finish({ response, rt }) {
      stopClock?.();
      const limit = Math.round(STUDY.time_limit * 1000);
      if (limit) rt = sitting.elapsed;
      const late = limit && (response === undefined || rt >= limit);
      sitting.answer(
        late ? { reply: typedText(sitting.state.draft), rt: limit, timed_out: 1 } : { reply: reply(response), rt },
      );
      onAnswer();
    },
  };
}

// After a time-out the study waits, so that late letters reach no other trial, and an absence costs only one.
function timeOutNotice(jsPsych, sitting, trial) {
  const buttons = [{ label: STUDY.wording.resume, key: "Enter", key_label: "↵" }];
  const stimulus = `<p class="question" role="alert">${say("timed_out")}</p>`;
  const { reply, ...parameters } = withButtons(stimulus, { buttons, button_style: "keys" }, {});
  return {
    timeline: [{ ...parameters, on_load: () => present(jsPsych, sitting, { screen: "timed-out" }) }],
    conditional_function: () => Boolean(trial.timed_out),
  };
}

// Runs the trials that are left. `onAnswer` is called once each answer is saved.
async function runTrials(sitting, onAnswer) {
  const { trials, answered } = sitting.state;
  clearPage();
  const jsPsych = initJsPsych({
    display_element: PAGE,
    show_progress_bar: true,
    auto_update_progress_bar: false,
    message_progress_bar: () => say("progress", { answered: sitting.state.answered, trials: trials.length }),
    default_iti: GAP_MS,
  });
  const timeline = trials.slice(answered).flatMap((trial) => [
    question(jsPsych, sitting, trial, onAnswer),
    // After the last trial nothing may hold up the delivery.
    ...(STUDY.time_limit && trial !== trials[trials.length - 1] ? [timeOutNotice(jsPsych, sitting, trial)] : []),
  ]);
  await jsPsych.run(timeline);
}
