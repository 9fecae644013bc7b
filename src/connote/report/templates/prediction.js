// Answers for the pair that the reader picks. The rules are those of `Reasons.of_pair` in Python.
"use strict";

const held = JSON.parse(document.getElementById("held").textContent);
const steps = atob(held.values);
const choices = ["first", "second"].map((id) => document.getElementById(id));

/** A pair's similarity, low and high, as text. The pairs are in the upper triangle's order. */
function predicted(a, b) {
  const [i, j] = a < b ? [a, b] : [b, a];
  const pair = i * held.items.length - (i * (i + 1)) / 2 + j - i - 1;
  const { lowest, decimals } = held.steps;
  const value = (k) => (steps.charCodeAt(3 * pair + k) + lowest) / 10 ** decimals;
  return [0, 1, 2].map((k) => value(k).toFixed(Math.max(decimals, 0)));
}

/** The items that a pair is set against, and what to call them. */
function othersOf(a, b) {
  const { weights, fewestOthers } = held.reasons;
  const category = held.categories[a];
  const rest = [...weights.keys()].filter((i) => weights[i] && i !== a && i !== b);
  const fellows = rest.filter((i) => held.categories[i] === category);
  return category && category === held.categories[b] && fellows.length >= fewestOthers
    ? { items: fellows, name: `the rest of their category (${category})` }
    : { items: rest, name: "the rest of the set" };
}

/** The dimensions on which the lesser of a pair's weights most passes the others' mean. */
function reasonsFor(a, b, others) {
  const { weights, topWords, ownWords, leastLead, leastOfBest, mostReasons, wordsShown } = held.reasons;
  const isNew = (word) => word !== ownWords[a] && word !== ownWords[b];
  const total = (dimension) => others.reduce((sum, i) => sum + (weights[i][dimension] ?? 0), 0);
  const lead = (reason) => reason.weight - reason.usual;
  return Object.keys(weights[a])
    .map((dimension) => ({
      words: topWords[dimension].filter(isNew).slice(0, wordsShown),
      weight: Math.min(weights[a][dimension], weights[b][dimension] ?? 0),
      usual: total(dimension) / Math.max(others.length, 1),
    }))
    .sort((x, y) => lead(y) - lead(x))
    .filter((reason, _, [best]) => lead(reason) >= Math.max(leastLead, leastOfBest * lead(best)))
    .slice(0, mostReasons);
}

/** A new element. Strings among its children stay text. */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A reason's words, over a bar as long as its weight. */
function listed({ words, weight, usual }) {
  const bar = element("div");
  bar.className = "bar";
  bar.style.width = `${(150 * weight) / held.reasons.unit}%`;
  bar.style.setProperty("--others", `${(100 * usual) / weight}%`);
  return element("li", words.join(", "), bar);
}

/** The elements that say why two items are alike. */
function explained(a, b) {
  const unknown = [a, b].filter((i) => !held.reasons.weights[i]).map((i) => held.items[i]);
  if (unknown.length) {
    return [element("p", `There are no reasons, for want of a word vector for ${unknown.join(" and ")}.`)];
  }
  const others = othersOf(a, b);
  const reasons = reasonsFor(a, b, others.items);
  const apart = others.items.length ? ` that sets them apart from ${others.name}` : "";
  if (!reasons.length) return [element("p", `They share no dimension${apart}.`)];
  const key = element("p", "A bar is the weight that both have. Any grey part is the others' mean.");
  key.className = "small";
  return [element("p", `What they share${apart}:`), element("ol", ...reasons.map(listed)), key];
}

/** Show the answer for the pair that is chosen. */
function answer() {
  const [a, b] = choices.map((choice) => Number(choice.value));
  const place = document.getElementById("answer");
  if (a === b) return place.replaceChildren(element("p", "Choose two different items."));
  const [value, low, high] = predicted(a, b);
  const head = element("p", "Similarity ", element("b", value), ` (95% interval ${low} to ${high}).`);
  place.replaceChildren(head, ...(held.reasons ? explained(a, b) : []));
}

const byName = new Intl.Collator("en", { numeric: true }).compare;
const inOrder = [...held.items.keys()].sort((i, j) => byName(held.items[i], held.items[j]));
for (const choice of choices) {
  choice.append(...inOrder.map((i) => new Option(held.items[i], i)));
  choice.value = choice.dataset.start;
  choice.addEventListener("change", answer);
}
document.getElementById("picker").hidden = false;
answer();
