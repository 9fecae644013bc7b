"use strict";
// Words reach the page as text nodes, never as markup.
const data = JSON.parse(document.getElementById("explored").textContent);
const $ = (id) => document.getElementById(id);
const unpack = (text, Kind) => new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const unit = (v, length = Math.sqrt(dot(v, v)) || 1) => v.map((value) => value / length);
const mean = (rows) => rows[0].map((_, i) => rows.reduce((sum, row) => sum + row[i], 0) / rows.length);
const listed = (text) => [...new Set(text.split(",").map((word) => word.trim()).filter(Boolean))];
const signed = (value) => value.toFixed(2).replace("-", "−");
const largest = (values, count) =>
  [...values.keys()].filter((i) => values[i] > 0).sort((a, b) => values[b] - values[a]).slice(0, count);

class Space {
  constructor(name, stored) {
    Object.assign(this, { name, words: stored.words, dims: stored.dims, of: stored.of });
    this.rows = new Map(stored.words.map((word, row) => [word, row]));
    this.labels = new Map(stored.labels);
    this.values = unpack(stored.values, Int8Array);
    this.scales = unpack(stored.scales, Float32Array);
    this.starts = stored.starts && unpack(stored.starts, Uint32Array);
    this.columns = stored.starts && unpack(stored.columns, Uint16Array);
  }

  find(text) {
    const plain = text.normalize("NFC").toLowerCase();
    const forms = [text, this.labels.get(text), plain, plain.replace(/[\s-]+/g, "_")];
    return this.rows.get(forms.find((form) => this.rows.has(form)));
  }

  each(row, visit) {
    const first = this.starts ? this.starts[row] : row * this.dims;
    const last = this.starts ? this.starts[row + 1] : first + this.dims;
    for (let i = first; i < last; i++) {
      visit(this.starts ? this.columns[i] : i - first, this.values[i] * this.scales[row]);
    }
  }

  vector(row) {
    const found = new Float64Array(this.dims);
    this.each(row, (column, value) => (found[column] = value));
    return found;
  }

  products(direction, asCosines) {
    return this.words.map((_, row) => {
      let [product, square] = [0, 0];
      this.each(row, (column, value) => ((product += value * direction[column]), (square += value * value)));
      return asCosines ? product / (Math.sqrt(square) || 1) : product;
    });
  }

  axis(dimension, sign) {
    return Float64Array.from({ length: this.dims }, (_, i) => (i === dimension ? sign : 0));
  }
}

const spaces = data.spaces.map(([name, stored]) => new Space(name, stored));
let opened = null; // a dimension that is shown in place of a feature

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function draw(tag, attributes, ...children) {
  const made = document.createElementNS($("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function go(word) {
  $("word").value = word;
  search();
}

const link = (text, act) => make("button", { className: "link", onclick: act }, text);
const entry = (label, value) => make("li", {}, label, make("span", { className: "n" }, signed(value)));
const wordEntry = (word, value) => entry(link(word, () => go(word)), value);

function card(space, text) {
  const [row, title] = [space.find(text), make("h4", {}, space.name)];
  if (row === undefined) {
    const held = space.of > space.words.length ? ` among the ${space.words.length.toLocaleString("en")} words held here` : " in this space";
    return make("section", {}, title, make("p", { className: "small" }, `Not${held}.`));
  }
  const vector = space.vector(row);
  const cosines = space.products(unit(vector), true).with(row, 0);
  const dimensions = largest(vector.map(Math.abs), 4).map((d) => {
    const sign = Math.sign(vector[d]);
    const words = largest(space.products(space.axis(d, sign)), 4).map((i) => space.words[i]);
    return entry(link(words.join(", "), () => open(space, d, sign)), vector[d]);
  });
  return make(
    "section",
    {},
    title,
    make("p", { className: "small" }, "Neighbours"),
    make("ol", { className: "neighbours" }, ...largest(cosines, 8).map((i) => wordEntry(space.words[i], cosines[i]))),
    make("p", { className: "small" }, "Dimensions"),
    make("ol", { className: "dimensions" }, ...dimensions),
  );
}

function search() {
  const text = $("word").value.trim();
  const begins = (word) => word.startsWith(text.toLowerCase());
  const options = new Set(spaces.flatMap((space) => space.words.filter(begins).slice(0, 8)));
  $("completions").replaceChildren(...[...options].map((value) => make("option", { value })));
  $("cards").replaceChildren(...(text ? spaces.map((space) => card(space, text)) : []));
}

function open(space, dimension, sign) {
  const weights = space.products(space.axis(dimension, sign));
  $("dimension").replaceChildren(
    make("h4", {}, `${space.name}, dimension ${dimension}${sign < 0 ? " (its negative end)" : ""}`),
    make("ol", {}, ...largest(weights, 24).map((i) => wordEntry(space.words[i], sign * weights[i]))),
  );
  opened = { dimension, sign };
  $("space").selectedIndex = spaces.indexOf(space);
  $("feature").selectedIndex = 0;
  $("low").value = $("high").value = "";
  plot();
}

// The first two principal components, by power iteration on the centred Gram matrix.
function components(vectors) {
  const middle = mean(vectors);
  const centred = vectors.map((v) => v.map((value, i) => value - middle[i]));
  let gram = centred.map((a) => centred.map((b) => dot(a, b)));
  const total = gram.reduce((sum, row, i) => sum + row[i], 0) || 1;
  return [0, 1].map(() => {
    let axis = gram.map((_, i) => Math.sin(i + 1));
    for (let step = 0; step < 300; step++) axis = unit(gram.map((row) => dot(row, axis)));
    const value = Math.max(dot(axis, gram.map((row) => dot(row, axis))), 0);
    gram = gram.map((row, i) => row.map((cell, j) => cell - value * axis[i] * axis[j]));
    return { places: axis.map((a) => a * Math.sqrt(value)), share: value / total };
  });
}

function label(word, x, y, attributes = {}) {
  const text = draw("text", { x, y, class: "item", ...attributes }, word);
  text.onclick = () => go(word);
  return text;
}

function drawMap(words, vectors) {
  $("map").setAttribute("viewBox", `0 0 560 ${words.length < 3 ? 1 : 440}`);
  if (words.length < 3) return $("map").replaceChildren();
  const [across, down] = components(vectors);
  const [xs, ys] = [across, down].map(({ places }) => {
    const [low, high] = [Math.min(...places), Math.max(...places)];
    return { from: places.map((place) => place - (low + high) / 2), span: high - low };
  });
  const zoom = Math.min(450 / (xs.span || 1), 380 / (ys.span || 1e-9));
  const share = Math.round(100 * (across.share + down.share));
  const taken = [];
  $("map").replaceChildren(
    draw("text", { x: 0, y: 12, class: "note" }, `Two principal components: ${share}% of the items' variance`),
    ...words.flatMap((word, i) => {
      const [x, y] = [280 + zoom * xs.from[i], 230 - zoom * ys.from[i]];
      const free = (dy) => taken.every((t) => Math.abs(t.y - y - dy) > 11 || Math.abs(t.x - x) > 3.4 * (t.size + word.length));
      const dy = [-5, 13, -16, 24].find(free) ?? -5;
      taken.push({ x, y: y + dy, size: word.length });
      return [draw("circle", { cx: x, cy: y, r: 2.5 }), label(word, x, y + dy, { "text-anchor": "middle" })];
    }),
  );
}

function drawScale(words, ratings, title) {
  const order = [...ratings.keys()].sort((a, b) => ratings[b] - ratings[a]);
  const [low, high] = [Math.min(...ratings), Math.max(...ratings)];
  $("scale").setAttribute("viewBox", `0 0 360 ${24 + 14 * order.length}`);
  $("scale").replaceChildren(
    draw("text", { x: 0, y: 12, class: "note" }, title),
    ...order.flatMap((i, rank) => {
      const [x, y] = [120 + (190 * (ratings[i] - low)) / (high - low || 1), 30 + 14 * rank];
      return [
        draw("line", { x1: 116, x2: x, y1: y - 4, y2: y - 4 }),
        draw("circle", { cx: x, cy: y - 4, r: 3 }),
        label(words[i], 110, y, { "text-anchor": "end" }),
        draw("text", { x: x + 8, y, class: "note value" }, signed(ratings[i])),
      ];
    }),
  );
}

function plot() {
  const space = spaces[$("space").selectedIndex];
  const [items, low, high] = ["items", "low", "high"].map((id) => listed($(id).value));
  const known = (words) => words.filter((word) => space.find(word) !== undefined);
  const vectors = (words) => known(words).map((word) => unit(space.vector(space.find(word))));
  const absent = [...items, ...low, ...high].filter((word) => space.find(word) === undefined);
  const ends = new Set(known([...low, ...high]).map((word) => space.find(word)));
  const rated = known(items).filter((word) => !ends.has(space.find(word)));
  const overlap = known(items).filter((word) => !rated.includes(word));
  $("absent").textContent =
    (absent.length ? `Not held here for ${space.name}: ${absent.join(", ")}. ` : "") +
    (overlap.length ? `Endpoints, so not rated: ${overlap.join(", ")}.` : "");
  drawMap(known(items), vectors(items));
  if (known(low).length && known(high).length) {
    const bottom = mean(vectors(low));
    const axis = unit(mean(vectors(high)).map((value, i) => value - bottom[i]));
    drawScale(rated, vectors(rated).map((v) => dot(v, axis)), "Projection, from low to high");
  } else if (opened) {
    const weights = known(items).map((word) => space.vector(space.find(word))[opened.dimension]);
    drawScale(known(items), weights, `Weight in dimension ${opened.dimension}`);
  } else drawScale([], [], "Name both ends of a feature, or open a dimension.");
}

function choose(id, options, fill) {
  $(id).append(...options.map(([name]) => make("option", {}, name)));
  $(id).onchange = () => (fill(options[$(id).selectedIndex]), plot());
  fill(options[0]);
}

choose("space", data.spaces, () => (opened = null));
choose("item-set", [...data.items, ["my own", []]], ([, words]) => ($("items").value = words.join(", ")));
choose("feature", [["my own", [], []], ...data.features], ([, low, high]) => {
  [$("low").value, $("high").value] = [low.join(", "), high.join(", ")];
});
for (const id of ["items", "low", "high"]) $(id).oninput = plot;
$("word").oninput = search;
go(data.first);
plot();
