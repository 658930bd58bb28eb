// The jsPsych trial for each task. `reply` turns what the plugin returns into the export's reply.
"use strict";

const GAP_MS = 250; // A blank between trials, so that a double click answers only one.
const FEATURE_LINES = 10;

function buttons(stimulus, choices, style) {
  const button = ({ label, key, keyLabel }) => {
    const parts = [`<span>${label}</span>`, `<kbd aria-hidden="true">${keyLabel}</kbd>`];
    if (style === "scale") parts.reverse();
    return `<button class="jspsych-btn choice" aria-keyshortcuts="${key}">${parts.join("")}</button>`;
  };
  return {
    type: jsPsychHtmlButtonResponse,
    stimulus,
    choices: choices.map(button),
    button_html: (html) => html,
    button_layout: "flex",
    css_classes: [style],
    reply: (index) => choices[index].reply,
  };
}

function form(html, reply) {
  return { type: jsPsychSurveyHtmlForm, html, button_label: say("next"), autofocus: "line1", reply };
}

function textField(number, attributes) {
  return `<input type="text" id="line${number}" name="line${number}" maxlength="1000" autocapitalize="off"
    ${attributes}>`;
}

const TRIALS = {
  comprehension(trial, setting) {
    const question = say(setting === "one-word" ? "one_word_question" : "open_question", trial);
    const field = textField(1, 'aria-labelledby="question" enterkeyhint="go"');
    return form(`<p class="question" id="question">${question}</p>${field}`, (fields) => fields.line1.trim());
  },

  triplets(trial) {
    const option = (name, key, keyLabel) => ({ label: escaped(name), reply: name, key, keyLabel });
    return buttons(
      `<p class="hint">${say("triplets_question", trial)}</p><p class="word">${escaped(trial.anchor)}</p>`,
      [option(trial.concept1, "ArrowLeft", "←"), option(trial.concept2, "ArrowRight", "→")],
      "keys",
    );
  },

  ratings(trial) {
    const steps = STUDY.wording.scale.map((label, index) => {
      const rating = String(index + 1);
      return { label: escaped(label), reply: rating, key: rating, keyLabel: rating };
    });
    const pair = `<p class="word fixed-height">${say("ratings_pair", trial)}</p>`;
    return buttons(`<p class="hint">${say("ratings_question", trial)}</p>${pair}`, steps, "scale");
  },

  listing(trial) {
    const lines = range(1, FEATURE_LINES + 1).map((number) => {
      const label = say("feature_line", { number });
      return textField(number, `aria-label="${label}" placeholder="${label}" enterkeyhint="next"`);
    });
    return form(
      `<p class="hint">${say("listing_question", { concept: trial.concept1 })}</p>
      <p class="word">${escaped(trial.concept1)}</p><div class="features">${lines.join("")}</div>
      <label class="unknown"><input type="checkbox" name="unknown"> ${say("unknown_word")}</label>`,
      ({ unknown, ...fields }) => Object.values(fields).map((line) => line.trim()).filter(Boolean).join("\n"),
    );
  },

  verification(trial) {
    const words = {
      ...STUDY.concepts.find((one) => one.concept === trial.concept1),
      ...STUDY.features.find((one) => one.feature === trial.feature).words,
    };
    const option = (reply, key) => ({ label: say(reply), reply, key, keyLabel: key.toUpperCase() });
    const question = `<p class="word fixed-height">${say("verification_question", words)}</p>`;
    return buttons(question, [option("yes", "y"), option("no", "n")], "keys");
  },
};

// Keeps what is being typed across a reload, and refuses an empty answer.
function watchForm(element, sitting) {
  const lines = [...element.querySelectorAll("input[type=text]")];
  const check = () => {
    const given = lines.some((line) => line.value.trim()) || element.elements.unknown?.checked;
    lines[0].setCustomValidity(given ? "" : STUDY.wording.empty_answer);
  };
  for (const line of lines) line.value = sitting.state.draft[line.name] ?? "";
  check();
  element.addEventListener("input", () => {
    sitting.state.draft = Object.fromEntries(lines.map((line) => [line.name, line.value]));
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
  const button = [...PAGE.querySelectorAll(".choice")].find(
    (one) => one.getAttribute("aria-keyshortcuts").toLowerCase() === event.key?.toLowerCase(),
  );
  // A key that is held down must not answer trial after trial.
  if (button || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (button && !event.repeat) button.click();
}

// Runs the trials that are left. `onAnswer` is called once each answer is saved.
function runTrials(sitting, onAnswer) {
  const { trials, answered, setting } = sitting.state;
  clearPage();
  const jsPsych = initJsPsych({
    display_element: PAGE,
    show_progress_bar: true,
    auto_update_progress_bar: false,
    message_progress_bar: () => say("progress", { answered: sitting.state.answered, trials: trials.length }),
    default_iti: GAP_MS,
  });
  const timeline = trials.slice(answered).map((trial) => {
    const { reply, ...parameters } = TRIALS[STUDY.task](trial, setting);
    return {
      ...parameters,
      on_load() {
        jsPsych.progressBar.progress = sitting.state.answered / trials.length;
        const content = jsPsych.getDisplayElement();
        Object.assign(content.firstElementChild.dataset, { screen: "trial", trial: sitting.state.answered + 1 });
        window.scrollTo(0, 0);
        if (content.querySelector("form")) watchForm(content.querySelector("form"), sitting);
      },
      on_finish(data) {
        sitting.answer(reply(data.response), data.rt);
        onAnswer();
      },
    };
  });
  return jsPsych.run(timeline);
}
