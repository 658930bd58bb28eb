// Which trials one person gets, and in which order. A trial holds its own columns of the export.
"use strict";

const below = (limit) => Math.floor(Math.random() * limit);
const range = (start, stop) => Array.from({ length: stop - start }, (_, offset) => start + offset);

function shuffled(values) {
  const copy = [...values];
  for (let last = copy.length - 1; last > 0; last--) {
    const other = below(last + 1);
    [copy[last], copy[other]] = [copy[other], copy[last]];
  }
  return copy;
}

// The lists divide the task's cells between them, in runs of nearly equal length.
function cellsOf(list) {
  const edge = (index) => Math.floor((index * STUDY.cells) / STUDY.lists.length);
  const index = STUDY.lists.indexOf(list);
  return range(edge(index), edge(index + 1));
}

function choose(count, size) {
  return range(0, size).reduce((ways, taken) => (ways * (count - taken)) / (taken + 1), 1);
}

// The set of `size` positions with this number. Pairs come in the order (1, 0), (2, 0), (2, 1), (3, 0), ...
function combinationAt(number, size) {
  if (!size) return [];
  let highest = size - 1;
  while (choose(highest + 1, size) <= number) highest++;
  return [highest, ...combinationAt(number - choose(highest, size), size - 1)];
}

// The trial in a cell. Its number says which concepts fill each group of columns, and then which feature.
function trialAt(cell) {
  const trial = { kind: "trial" };
  const categories = [];
  let left = STUDY.concepts;
  let number = cell;
  for (const columns of STUDY.groups) {
    const ways = choose(left.length, columns.length);
    const taken = shuffled(combinationAt(number % ways, columns.length)).map((position) => left[position]);
    taken.forEach(({ concept, category }, place) => {
      trial[columns[place]] = concept;
      if (category) categories.push([concept, category]);
    });
    left = left.filter((one) => !taken.includes(one));
    number = Math.floor(number / ways);
  }
  if (STUDY.features.length) trial.feature = STUDY.features[number].feature;
  return { ...trial, details: categories.length ? JSON.stringify(Object.fromEntries(categories)) : "" };
}

function itemTrials(list) {
  const items = shuffled(STUDY.items.filter((item) => item.list === list));
  // A shortened sitting stays balanced: the next item has the rarest cell of any Latin square, then the rarest answer.
  const [cells, answers, chosen] = [new Map(), new Map(), []];
  const held = (counts, key) => counts.get(key) ?? 0;
  while (items.length && chosen.length < STUDY.items_per_person) {
    items.sort((a, b) => held(cells, a.cell) - held(cells, b.cell) || held(answers, a.answer) - held(answers, b.answer));
    const next = items.shift();
    cells.set(next.cell, held(cells, next.cell) + 1);
    answers.set(next.answer, held(answers, next.answer) + 1);
    chosen.push(next);
  }
  const once = [
    ...chosen.map((item) => ({ kind: "trial", ...item })),
    ...STUDY.checks.map((check) => ({ kind: "check", ...check })),
  ];
  return shuffled(range(0, STUDY.repetitions).flatMap(() => once.map((trial) => ({ ...trial }))));
}

function drawnTrials() {
  const cells = new Set();
  while (cells.size < STUDY.trials / (STUDY.repetitions ?? 1)) cells.add(below(STUDY.cells));
  return [...cells].map(trialAt);
}

function listedTrials(list) {
  // Neighbouring cells of several concepts share all but one. The stride shares no factor with the number of
  // cells, so each still comes up once, and far from its neighbours.
  const stride = BigInt(STUDY.groups.flat().length > 1 ? STUDY.stride : 1);
  const trials = shuffled(cellsOf(list)).map((cell) => trialAt(Number((BigInt(cell) * stride) % BigInt(STUDY.cells))));
  return byFeature(trials);
}

// One feature at a time, so that a person holds one question in mind across the concepts.
function byFeature(trials) {
  const order = shuffled([...new Set(trials.map((trial) => trial.feature))]);
  return trials.sort((a, b) => order.indexOf(a.feature) - order.indexOf(b.feature));
}

function planTrials(list) {
  if (STUDY.items) return itemTrials(list);
  const once = STUDY.drawn ? drawnTrials() : listedTrials(list);
  // Each further pass shows the same trials, in a new order.
  const again = () => byFeature(shuffled(once)).map((trial) => ({ ...trial }));
  return [...once, ...range(1, STUDY.repetitions ?? 1).flatMap(again)];
}
