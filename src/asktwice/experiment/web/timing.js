// When a page or a trial takes a press: not in its first moments, and not after any time limit.
"use strict";

const GAP_MS = 250; // A blank between trials.
const GUARD_MS = 500; // Nobody has read a screen by then, so a press was meant for the one before.
const TICK_MS = 50;

let guardTimer;

function guard() {
  clearTimeout(guardTimer);
  PAGE.dataset.guarded = "";
  guardTimer = setTimeout(() => delete PAGE.dataset.guarded, GUARD_MS);
}

// Taps, keys and Enter in a box all end in the click of a button or a tick. Typing does not, so no letter is lost.
function ignoreEarlyPress(event) {
  if (!("guarded" in PAGE.dataset) || !event.target.closest(".jspsych-btn, .unknown")) return;
  event.preventDefault();
  event.stopPropagation();
}

// Shows the time running above a trial, and calls `expire` when none is left. Returns a function that stops it.
function countDown(content, sitting, expire) {
  content.insertAdjacentHTML("afterbegin", '<div class="clock" role="timer"><progress></progress><bdi></bdi></div>');
  const [bar, figure] = content.firstElementChild.children;
  const show = () => {
    const left = Math.max(0, STUDY.time_limit - sitting.elapsed / 1000);
    bar.value = left / STUDY.time_limit;
    figure.textContent = filled(STUDY.wording.seconds_left, { seconds: Math.ceil(left) });
    return left;
  };
  const ticking = setInterval(() => {
    if (show() && !sitting.closed) return;
    clearInterval(ticking);
    if (!sitting.closed) expire();
  }, TICK_MS);
  show();
  return () => clearInterval(ticking);
}
