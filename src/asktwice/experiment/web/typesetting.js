// Fitting text of any script to any screen: each piece runs in its own direction, and its words stay whole.
"use strict";

const SMALLEST_PX = 10;
const SMALLEST_IN_A_ROW_PX = 16;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{1e800}-\u{1efff}]/u;

// Most words decide, because a Hebrew sentence may well open with a name in Latin letters. A code has no words.
function directionOf(piece) {
  const text = [...piece.childNodes].map((node) => (node.nodeName === "BDI" ? " " : node.textContent)).join("");
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const leftward = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return leftward && 2 * leftward >= words.length ? "rtl" : "ltr";
}

// Makes the type smaller until the longest word fits, and says whether it then does. If not, words may break.
function shrunkToFit(block, smallest = SMALLEST_PX) {
  const spills = () => [block, ...block.querySelectorAll(".choice")].some((one) => one.scrollWidth > one.clientWidth);
  block.style.fontSize = "";
  block.classList.add("whole-words");
  let size = parseFloat(getComputedStyle(block).fontSize);
  while (spills() && size > smallest) block.style.fontSize = `${(size = Math.max(size - 1, smallest))}px`;
  if (!spills()) return true;
  block.style.fontSize = "";
  block.classList.remove("whole-words");
  return false;
}

// Buttons shrink together, and are all in a row or all in a column, so that none stands out.
function fitButtons(group) {
  group.classList.remove("stacked");
  if (group.closest(".keys") && !shrunkToFit(group, SMALLEST_IN_A_ROW_PX)) group.classList.add("stacked");
  shrunkToFit(group);
}

function typeset(page) {
  for (const piece of page.querySelectorAll("h1, p, .choice span, .actions > *, #jspsych-progressbar-container span")) {
    // The consent page may state a direction of its own.
    if (!page.contains(piece.closest("[dir]"))) piece.dir = directionOf(piece);
  }
  for (const box of page.querySelectorAll("input[type=text]")) box.dir = page.querySelector("#question")?.dir ?? "auto";
  for (const block of page.querySelectorAll("h1, .jspsych-content p")) shrunkToFit(block);
  page.querySelectorAll(".jspsych-btn-group-flex").forEach(fitButtons);
}
