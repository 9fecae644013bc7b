"use strict";
// Whatever the researcher wrote reaches the page as text nodes, never as markup.
const task = JSON.parse(document.getElementById("task").textContent);
const query = new URLSearchParams(location.search);
const given = ["PROLIFIC_PID", "participant", "workerId"]
  .map((name) => query.get(name))
  .find((id) => id && !/^\W/.test(id)); // Prolific's preview leaves its placeholder in
const storeKey = `connote:${task.id}:${given || ""}`;
let state = restore();
let keys = {};
// On a scale with points such as 10 or -2, one key could be the start of another answer.
const oneKeyEach = task.kind === "intrusion" || task.points.every((point) => point >= 0 && point <= 9);

function restore() {
  try {
    return JSON.parse(localStorage.getItem(storeKey));
  } catch {
    return null;
  }
}

function keep() {
  try {
    localStorage.setItem(storeKey, JSON.stringify(state));
  } catch {
    // With storage switched off the task still runs, but a reload starts it again.
  }
}

function shuffled(values) {
  const order = [...values];
  for (let i = order.length - 1; i > 0; i--) {
    const j = Math.floor(Math.random() * (i + 1));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
const button = (label, act) =>
  element("button", { onclick: (event) => event.detail < 2 && act() }, label);

function show(...children) {
  keys = {};
  document.getElementById("page").replaceChildren(...children);
}

document.addEventListener("keydown", (event) => {
  if (event.repeat) return event.key === "Enter" && event.preventDefault();
  if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
});

function plan(condition) {
  const some = (trials) => shuffled(trials).slice(0, task.trials ?? undefined);
  const drawn = (item) => ({
    item,
    images: shuffled(task.items[item].images).slice(0, task.imagesEach),
  });
  if (task.kind === "intrusion") {
    return some([...task.sets.keys()]).map((set) => ({ set, words: shuffled(task.sets[set].words) }));
  }
  if (task.kind === "features") {
    return shuffled([...task.features.keys()])
      .slice(0, task.featuresEach)
      .flatMap((feature) => some(condition.items).map((item) => ({ feature, shown: [drawn(item)] })));
  }
  const pairs = condition.items.flatMap((a, i) => condition.items.slice(0, i).map((b) => [a, b]));
  return some(pairs).map((pair) => ({ shown: shuffled(pair).map(drawn) }));
}

function begin() {
  const asked = task.conditions.find((condition) => condition.name === query.get("condition"));
  const condition = asked ?? shuffled(task.conditions)[0];
  const random = [...crypto.getRandomValues(new Uint8Array(6))].map((n) => n.toString(16).padStart(2, "0"));
  const participant = given ?? `p-${random.join("")}`;
  state = { participant, condition: condition.name, trials: plan(condition), answers: [] };
  keep();
  next();
}

function consent() {
  const decline = () => show(element("p", {}, "Nothing was recorded. You may close this page."));
  show(
    element("h1", {}, task.title),
    ...paragraphs(task.consent),
    button("I agree to take part", begin),
    button("I do not agree", decline),
  );
}

function instructions() {
  const start = button("Start", () => {
    state.started = true;
    keep();
    next();
  });
  const how = oneKeyEach ? "press its number" : "choose it with the arrow keys and press Enter";
  const length = `There are ${state.trials.length} questions. Click an answer, or ${how}.`;
  show(element("h1", {}, task.title), ...paragraphs([...task.instructions, length]), start);
  start.focus();
}

function stimulus({ item, images }) {
  const { word } = task.items[item];
  const pictures = images.map((at) => element("img", { src: task.images[at].data, alt: "" }));
  const label = task.showWords || !images.length ? word : "";
  return element("div", { className: "stimulus" }, element("div", { className: "pictures" }, ...pictures), label);
}

function ask(trial) {
  const began = performance.now();
  const answer = (value) => () => {
    state.answers.push({ value, rt: Math.round(performance.now() - began) });
    keep();
    next();
  };
  const feature = task.features[trial.feature];
  const choices = trial.words ?? task.points;
  const keyOf = (choice, i) => (trial.words ? i + 1 : choice);
  const buttons = choices.map((c, i) => button(trial.words ? `${i + 1}. ${c}` : `${c}`, answer(c)));
  const ends = (feature ?? task).ends.map((end) => element("span", {}, end));
  show(
    element("progress", { max: state.trials.length, value: state.answers.length }),
    element(
      "div",
      { className: "trial" },
      element("h1", {}, (feature ?? task).question),
      ...paragraphs(feature?.definition ? [feature.definition] : []),
      element("div", { className: trial.shown ? "stimuli" : "" }, ...(trial.shown ?? []).map(stimulus)),
      element("div", { className: "scale" }, ...buttons, element("div", { className: "ends" }, ...ends)),
      element("p", { className: "small" }, `${state.answers.length + 1} of ${state.trials.length}`),
    ),
  );
  if (oneKeyEach) return choices.forEach((choice, i) => (keys[keyOf(choice, i)] = answer(choice)));
  const move = (by) => () => {
    const at = buttons.indexOf(document.activeElement);
    buttons[at < 0 ? buttons.length >> 1 : Math.max(0, Math.min(buttons.length - 1, at + by))].focus();
  };
  keys = { ArrowLeft: move(-1), ArrowRight: move(1) };
}

function cells(trial, value) {
  if (task.kind === "intrusion") {
    const { id, space, words, intruder } = task.sets[trial.set];
    return [id, space, ...words, intruder, value];
  }
  const items = trial.shown.map(({ item }) => task.items[item]);
  const images = trial.shown.map(({ images }) => images.map((at) => task.images[at].name).join("; "));
  const feature = task.kind === "features" ? [task.features[trial.feature].name] : [];
  return [...items.map((i) => i.id), ...items.map((i) => i.word), ...images, ...feature, value];
}

function csv() {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const quoted = (cell) =>
    typeof cell === "number" ? cell : `"${cell.replace(/^(?=[=+@-])/, "'").replaceAll('"', '""')}"`;
  const rows = state.answers.map(({ value, rt }, i) => [
    ...[task.format, task.kind, state.participant, state.condition, i + 1],
    ...cells(state.trials[i], value),
    rt,
  ]);
  return [task.columns, ...rows].map((row) => row.map(quoted).join(",") + "\n").join("");
}

function save() {
  const href = URL.createObjectURL(new Blob(["\ufeff", csv()], { type: "text/csv" }));
  element("a", { href, download: `${task.name}-${state.participant}.csv` }).click();
}

async function send() {
  show(element("p", {}, "Sending your answers…"));
  try {
    // As plain text, so that the server need not answer a preflight request.
    const options = { method: "POST", body: csv(), signal: AbortSignal.timeout(30000) };
    return (await fetch(task.post, options)).ok;
  } catch {
    return false;
  }
}

function another() {
  // The last person's answers stay in the browser, in case their file was never saved.
  try {
    localStorage.setItem(storeKey + state.participant, JSON.stringify(state));
  } catch {}
  state = null;
  keep();
  next();
}

async function finish() {
  if (!state.delivered) {
    if (!task.post) save();
    state.delivered = !task.post || (await send());
    keep();
  }
  const told = !state.delivered
    ? "Your answers could not be sent. Try again, or save them and send the file to the researcher."
    : task.post
      ? "Your answers have been sent."
      : "Your answers are in a file among your downloads. Please give it to the researcher.";
  const link = task.completion && element("a", { href: task.completion }, "Complete the study");
  show(
    element("h1", {}, "Thank you"),
    element("p", {}, told),
    ...(state.delivered ? [] : [button("Try again", finish)]),
    button("Save my answers", save),
    ...(given || !state.delivered ? [] : [button("Next participant", another)]),
    ...(link ? [element("p", {}, link)] : []),
  );
}

function next() {
  if (!state) consent();
  else if (!state.started) instructions();
  else if (state.answers.length < state.trials.length) ask(state.trials[state.answers.length]);
  else finish();
}

next();
