// Whatever the researcher wrote reaches the page as text nodes, never as markup.
const task = JSON.parse(document.getElementById("task").textContent);
const query = new URLSearchParams(location.search);
const given = ["PROLIFIC_PID", "participant", "workerId"]
  .map((name) => query.get(name))
  .find((id) => id && !/^\W/.test(id)); // Prolific's preview leaves its placeholder in
const hasTarget = task.kind === "target-triplets";
const sharesPairs = Boolean(task.pairs && task.trials && task.trials < task.pairs.length);
const listAsked = sharesPairs ? query.get("list") : null;
const storeKey = `connote:${task.id}:${given || ""}` + (listAsked === null ? "" : `:list ${listAsked}`);
let state = restore();
let keys = {};
// On a scale with points such as 10 or -2, one key could be the start of another answer.
const oneKeyEach = task.kind === "intrusion" || task.points.every((point) => point >= 0 && point <= 9);

function restore(key = storeKey) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function keep(key = storeKey, value = state) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // With storage switched off the task still runs, but a reload starts it again.
  }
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

// The number in the link, or in an id such as 12 or sub-12. With neither, the people who share
// this browser take lists in turn, from the start of a round that is drawn at random.
function listNumber() {
  const stated = listAsked ?? given?.match(/^\D*(\d{1,9})$/)?.[1];
  if (given && stated) return Number(stated);
  const key = `connote:${task.id} after list ${stated ?? ""}`;
  const round = Math.floor(Math.random() * 1e6);
  const number = restore(key) ?? Number(stated ?? 1 + round * listsInRound(task.pairs, task.trials));
  keep(key, number + 1);
  return number;
}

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
  if (task.triplets) {
    const fixed = hasTarget ? 1 : 0;
    return shuffled(ownTriplets(task.triplets, task.items.length, hasTarget)).map((three) => ({
      shown: [...three.slice(0, fixed), ...shuffled(three.slice(fixed))].map(drawn),
    }));
  }
  const pairs = sharesPairs
    ? listOfPairs(task.pairs, task.trials, listNumber())
    : (task.pairs ?? condition.items.flatMap((a, i) => condition.items.slice(0, i).map((b) => [a, b])));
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
  const pictures = images.map((at) => element("img", { src: task.images[at].data, alt: "A picture" }));
  const label = task.showWords || !images.length ? word : "";
  return element("div", { className: "stimulus" }, element("div", { className: "pictures" }, ...pictures), label);
}

function showTrial(className, question, ...parts) {
  const [done, all] = [state.answers.length, state.trials.length];
  const count = element("p", { className: "small" }, `${done + 1} of ${all}`);
  show(
    element("progress", { max: all, value: done, ariaLabel: "Questions answered" }),
    element("div", { className }, element("h1", {}, question), ...parts, count),
  );
}

// Makes what a button does to give some answer, timed from now.
function answering() {
  const began = performance.now();
  return (value) => () => {
    state.answers.push({ value, rt: Math.round(performance.now() - began) });
    keep();
    next();
  };
}

function askTriplet({ shown }) {
  const answer = answering();
  const offered = hasTarget ? shown.slice(1) : shown;
  const acts = offered.map(({ item }) => answer(task.items[item].id));
  const buttons = offered.map((one, i) => {
    const made = button(element("span", { className: "small" }, `${i + 1}`), acts[i]);
    made.append(stimulus(one));
    return Object.assign(made, { className: "offer" });
  });
  const target = hasTarget ? [element("div", { className: "stimuli" }, stimulus(shown[0]))] : [];
  showTrial("trial triplet", task.question, ...target, element("div", { className: "offers" }, ...buttons));
  scrollTo(0, 0);
  acts.forEach((act, i) => (keys[i + 1] = act));
}

function ask(trial) {
  if (task.triplets) return askTriplet(trial);
  const answer = answering();
  const feature = task.features[trial.feature];
  const choices = trial.words ?? task.points;
  const keyOf = (choice, i) => (trial.words ? i + 1 : choice);
  const buttons = choices.map((c, i) => button(trial.words ? `${i + 1}. ${c}` : `${c}`, answer(c)));
  const ends = (feature ?? task).ends.map((end) => element("span", {}, end));
  showTrial(
    "trial",
    (feature ?? task).question,
    ...paragraphs(feature?.definition ? [feature.definition] : []),
    element("div", { className: trial.shown ? "stimuli" : "" }, ...(trial.shown ?? []).map(stimulus)),
    element("div", { className: "scale" }, ...buttons, element("div", { className: "ends" }, ...ends)),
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
  keep(storeKey + state.participant);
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
  if (listAsked !== null && !/^\d{1,9}$/.test(listAsked)) {
    const fault = `This link is faulty: its list is "${listAsked}", and should be a whole number.`;
    show(element("p", {}, `${fault} Please tell the researcher.`));
  } else if (!state) consent();
  else if (!state.started) instructions();
  else if (state.answers.length < state.trials.length) ask(state.trials[state.answers.length]);
  else finish();
}

next();
