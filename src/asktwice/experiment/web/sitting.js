// One person's sitting: kept in the browser after every answer, and written out as CSV.
"use strict";

class Sitting {
  // `link` holds the participant, list and setting that the address gave, each "" if it gave none, and any
  // JATOS run.
  constructor(link) {
    this.link = link;
    this.key = JSON.stringify(["asktwice", STUDY.format, STUDY.id, link.participant, link.list, link.setting]);
    this.state = null;
    this.clockStart = null;
    this.closed = false; // Once another tab or person has taken over, this one must not write.
    for (const store of Sitting.stores()) {
      try {
        this.state ??= JSON.parse(store.getItem(this.key));
      } catch {
        // What cannot be read cannot be resumed.
      }
    }
    // A delivered sitting belongs to its run. Any other goes on in a new run, which then gets all its answers.
    if (this.state?.delivered && (this.state.run ?? "") !== link.run) this.state = null;
  }

  // sessionStorage is the fallback where localStorage is blocked or full.
  static stores() {
    return ["sessionStorage", "localStorage"].flatMap((name) => {
      try {
        return window[name] ?? [];
      } catch {
        return [];
      }
    });
  }

  begin() {
    const pick = (values) => values[below(values.length)] ?? "";
    const list = this.link.list || pick(STUDY.lists);
    const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
    const [random] = crypto.getRandomValues(new Uint32Array(1));
    this.state = {
      id: `s${time}-${random.toString(16).padStart(8, "0")}`,
      list,
      setting: this.link.setting || pick(STUDY.settings),
      about: STUDY.about,
      trials: planTrials(list),
      answered: 0,
      draft: {},
      delivered: "",
    };
    this.save();
  }

  // A trial's time runs while the page holds that trial. After a reload it goes on from the time already `spent`.
  startClock() {
    this.clockStart = Date.now() - (this.state.spent ?? 0);
    this.state.appeared = Date.now(); // Any change stops another tab, in which this trial would run out unseen.
    this.save();
  }

  get clockRuns() {
    return this.clockStart !== null;
  }

  get elapsed() {
    return Math.max(0, Date.now() - this.clockStart);
  }

  // `given` holds the trial's reply, rt and any timed_out.
  answer(given) {
    Object.assign(this.state.trials[this.state.answered++], given);
    Object.assign(this.state, { draft: {}, spent: 0 });
    this.clockStart = null;
    this.save();
  }

  save() {
    if (this.closed) return;
    if (this.clockRuns) this.state.spent = this.elapsed;
    this.kept = Sitting.stores().reverse().some((store) => {
      try {
        store.setItem(this.key, JSON.stringify(this.state));
        return true;
      } catch {
        return false;
      }
    });
  }

  forget() {
    this.closed = true;
    for (const store of Sitting.stores()) store.removeItem(this.key);
  }

  get finished() {
    return this.state.answered === this.state.trials.length;
  }

  csv() {
    const { id, list, setting, about, trials, answered } = this.state;
    const shared = {
      asktwice_format: STUDY.format,
      study: STUDY.id,
      task: STUDY.task,
      participant: this.link.participant,
      sitting: id,
      list,
      setting,
      time_limit: STUDY.time_limit,
      trials: trials.length,
    };
    const rows = [{ kind: "consent", details: about }, ...trials.slice(0, answered)].map((row, trial) => {
      const cells = { ...row, ...shared, trial, trial_type: row.kind };
      return STUDY.columns.map((column) => csvCell(cells[column] ?? ""));
    });
    return [STUDY.columns, ...rows].map((cells) => cells.join(",") + "\n").join("");
  }
}

// Text that a spreadsheet would run as a formula gets an apostrophe, as in asktwice.data.tables.guard.
function csvCell(value) {
  let text = String(value).replaceAll("\0", "");
  if (/^'*[=+\-@\t\r]/.test(text) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?%?$/i.test(text)) text = "'" + text;
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
