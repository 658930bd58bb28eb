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

// The pair with this number, in the order (1, 0), (2, 0), (2, 1), (3, 0), ...
function pairAt(number) {
  const high = Math.floor((1 + Math.sqrt(1 + 8 * number)) / 2);
  return [high, number - (high * (high - 1)) / 2];
}

function aboutConcepts(columns) {
  const concepts = Object.entries(columns).map(([column, index]) => [column, STUDY.concepts[index]]);
  const categories = concepts.filter(([, one]) => one.category).map(([, one]) => [one.concept, one.category]);
  return {
    kind: "trial",
    ...Object.fromEntries(concepts.map(([column, one]) => [column, one.concept])),
    details: categories.length ? JSON.stringify(Object.fromEntries(categories)) : "",
  };
}

const PLANS = {
  comprehension(list) {
    const items = shuffled(STUDY.items.filter((item) => item.list === list));
    // Yes and no take turns, so that a shortened sitting stays balanced.
    const turns = shuffled(["yes", "no"]).flatMap((answer, turn) =>
      items.filter((item) => item.answer === answer).map((item, rank) => [2 * rank + turn, item]),
    );
    const chosen = turns.sort((a, b) => a[0] - b[0]).slice(0, STUDY.items_per_person);
    const once = [
      ...chosen.map(([, item]) => ({ kind: "trial", ...item })),
      { kind: "check", prompt: STUDY.wording.check_yes, answer: "yes" },
      { kind: "check", prompt: STUDY.wording.check_no, answer: "no" },
    ];
    return shuffled(range(0, STUDY.repetitions).flatMap(() => once.map((trial) => ({ ...trial }))));
  },

  triplets() {
    const pairs = STUDY.cells / STUDY.concepts.length;
    const numbers = new Set();
    while (numbers.size < STUDY.trials) numbers.add(below(STUDY.cells));
    return [...numbers].map((number) => {
      const anchor = Math.floor(number / pairs);
      const [concept1, concept2] = shuffled(pairAt(number % pairs)).map((index) => index + (index >= anchor));
      return aboutConcepts({ anchor, concept1, concept2 });
    });
  },

  ratings(list) {
    // The stride shares no factor with the number of pairs: each comes up once, and far from its neighbours.
    return shuffled(cellsOf(list)).map((cell) => {
      const number = Number((BigInt(cell) * BigInt(STUDY.stride)) % BigInt(STUDY.cells));
      const [concept1, concept2] = shuffled(pairAt(number));
      return aboutConcepts({ concept1, concept2 });
    });
  },

  listing: (list) => shuffled(cellsOf(list)).map((concept1) => aboutConcepts({ concept1 })),

  verification(list) {
    // One feature at a time, so that a person holds one question in mind across the concepts.
    const count = STUDY.concepts.length;
    const featureOf = (cell) => Math.floor(cell / count);
    const order = shuffled([...new Set(cellsOf(list).map(featureOf))]);
    return shuffled(cellsOf(list))
      .sort((a, b) => order.indexOf(featureOf(a)) - order.indexOf(featureOf(b)))
      .map((cell) => ({
        ...aboutConcepts({ concept1: cell % count }),
        feature: STUDY.features[featureOf(cell)].feature,
      }));
  },
};
