"use strict";
// All text from the program goes in through textContent, so it stays text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const WORDS = { withdraw: "taken back", keep: "kept", discard: "discarded" };
let view, position, rows, nodes;

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function draw(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(byId("graph").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Each box goes below all that lead to it, back edges aside.
function layers(boxes) {
  const order = [], seen = new Set();
  boxes.forEach((_, root) => {
    const path = seen.has(root) ? [] : [[root, 0]];
    seen.add(root);
    while (path.length) {
      const top = path.at(-1), arrow = boxes[top[0]][2][top[1]++];
      if (!arrow) order.push(path.pop()[0]);
      else if (!seen.has(arrow[0])) seen.add(arrow[0]), path.push([arrow[0], 0]);
    }
  });
  const layer = boxes.map(() => 0), done = new Set();
  for (const box of order.reverse()) {
    done.add(box);
    for (const [target] of boxes[box][2]) {
      if (!done.has(target)) layer[target] = Math.max(layer[target], layer[box] + 1);
    }
  }
  return layer;
}

function drawGraph(boxes) {
  const svg = byId("graph"), layer = layers(boxes), counts = [], margin = 44, height = 24;
  const width = 16 + 7.3 * Math.min(22, boxes.reduce((most, [name]) => Math.max(most, name.length), 0));
  const column = layer.map((at) => (counts[at] = (counts[at] ?? 0) + 1) - 1);
  const widest = counts.reduce((a, b) => Math.max(a, b)), pitch = width + 26;
  const x = (box) => margin + pitch * (column[box] + (widest - counts[layer[box]] + 1) / 2);
  const y = (box) => 22 + 58 * layer[box];
  svg.replaceChildren();
  svg.setAttribute("width", 2 * margin + pitch * widest);
  svg.setAttribute("height", 58 * counts.length);
  const head = { id: "head", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" };
  draw(draw(svg, "marker", head), "path", { d: "M0,1 L7,4 L0,7 z" });
  boxes.forEach(([, , arrows], from) => {
    for (const [to, , fact] of arrows) {
      // Short edges go straight down. Others go round the outside: long ones left and back edges right, if in doubt.
      const span = layer[to] - layer[from], tilt = span > 0 ? 5 : -5;
      const side = Math.sign(x(from) + x(to) - 2 * margin - pitch * widest) || -Math.sign(tilt);
      const [a, b] = [from, to].map((box) => x(box) + (side * width) / 2);
      const bend = side * (Math.max(side * a, side * b) + Math.min(margin + 20, 22 + 8 * Math.abs(span)));
      const d = span === 1
        ? `M${x(from)},${y(from) + height / 2} L${x(to)},${y(to) - height / 2}`
        : `M${a},${y(from) + tilt} C${bend},${y(from) + 2 * tilt} ${bend},${y(to) - 2 * tilt} ${b},${y(to) - tilt}`;
      draw(svg, "path", { d, "marker-end": "url(#head)", class: fact === "unreached" ? fact : "" });
    }
  });
  nodes = boxes.map(([name], box) => {
    const group = draw(svg, "g");
    draw(group, "rect", { x: x(box) - width / 2, y: y(box) - height / 2, width, height, rx: 4 });
    draw(group, "text", { x: x(box), y: y(box) }).textContent = name.slice(0, 22);
    group.onclick = () => rows[box][0].row.scrollIntoView({ block: "start" });
    return group;
  });
}

function drawTable([, boxes, summary]) {
  const table = byId("facts");
  table.replaceChildren();
  const addRow = (kind, shape, text, settled) => {
    const row = add(table, "tr", "", kind);
    add(row, "td", shape, "shape");
    const drafts = add(add(row, "td", text, "code"), "span");
    return { row, drafts, fact: add(row, "td", "", "fact"), settled, text };
  };
  rows = boxes.map(([, lines, arrows]) => [
    ...lines.map(([text, shape, fact], line) => addRow(line ? "op" : "label", shape, text, fact)),
    ...arrows.map(([to, when, fact]) => ({
      ...addRow("edge", "", `\u2192 ${boxes[to][0]}${when && ` on ${when}`}`, fact),
      edge: `to ${boxes[to][0]}`,
    })),
  ]);
  for (const text of summary) add(add(table, "tr", "", "label"), "td", text, "fact").colSpan = 3;
}

// Shows the state after the first `count` steps, by playing them from the start.
function go(count) {
  const steps = view.steps, facts = new Map(), drafts = new Map(), visited = new Set();
  position = Math.max(0, Math.min(steps.length, count));
  let isSettled = position === steps.length, current;
  for (const [kind, subject, result, , box, line] of steps.slice(0, position)) {
    current = rows[box]?.[line];
    if (kind === "edge") current = rows[box].find((row) => row.edge === subject) ?? current;
    if (kind === "settle") isSettled = true;
    else if (kind === "visit") visited.add(box), facts.set(current, result || facts.get(current));
    else if (kind === "transfer" || kind === "edge") facts.set(current, result);
    else if (kind === "guess" || kind in WORDS) {
      const text = subject === current.text ? `\u21d2 ${result}` : `${subject} \u21d2 ${result}`;
      drafts.set(current, (drafts.get(current) ?? new Map()).set(text, kind));
    }
  }
  for (const row of rows.flat()) {
    row.fact.textContent = isSettled ? row.settled : facts.get(row) ?? "";
    row.row.classList.toggle("current", row === current && position < steps.length);
    row.drafts.replaceChildren();
    for (const [text, kind] of drafts.get(row) ?? []) add(row.drafts, "span", text, `draft ${kind}`).title = WORDS[kind] ?? kind;
  }
  const [kind, subject, result, reason, at] = steps[position - 1] ?? [];
  nodes.forEach((node, box) => {
    node.classList.toggle("current", box === at && position < steps.length);
    node.classList.toggle("unreached", isSettled ? rows[box][0].settled === "unreached" : !visited.has(box));
  });
  byId("step").replaceChildren();
  if (kind) {
    add(byId("step"), "b", WORDS[kind] ?? kind, kind);
    add(byId("step"), "span", subject + (result && ` \u21d2 ${result}`) + (reason && `  (${reason})`));
  }
  byId("position").value = position;
  byId("count").textContent = `${position} / ${steps.length}${view.omitted ? ` (${view.omitted} later steps left out)` : ""}`;
  byId("next-guess").disabled = !next("guess");
  byId("next-withdrawal").disabled = !next("withdraw");
  if (position < steps.length) for (const element of [current?.row, nodes[at]]) element?.scrollIntoView({ block: "nearest" });
}

// The position just after the next step of a kind, going round at the end, or 0 if there is none.
function next(kind) {
  const after = (start) => view.steps.findIndex((step, index) => index >= start && step[0] === kind) + 1;
  return after(position) || after(0);
}

function showView(chosen) {
  view = chosen;
  byId("stepper").hidden = byId("step").hidden = !view?.steps.length;
  byId("graph-pane").hidden = byId("facts-pane").hidden = byId("controls").hidden = !view;
  if (!view) return;
  byId("facts-title").textContent = view.solver ? `Facts and guesses of ${view.solver}` : "Ops";
  byId("position").max = view.steps.length;
  drawTable(view.sheet);
  drawGraph(view.sheet[1]);
  go(view.steps.length);
}

function showStage(index) {
  const stage = data.stages[index], select = byId("views");
  [...byId("stages").children].forEach((button, at) => button.setAttribute("aria-pressed", at === index));
  byId("ir-title").textContent = index && index < data.stages.length - 1 ? `IR after ${stage.name}` : "IR";
  byId("ir").textContent = stage.ir;
  select.replaceChildren();
  for (const each of stage.views) add(select, "option", each.sheet[0]);
  select.onchange = () => showView(stage.views[select.selectedIndex]);
  showView(stage.views[0]);
}

document.title = byId("title").textContent = data.title;
data.stages.forEach((stage, index) => (add(byId("stages"), "button", stage.name).onclick = () => showStage(index)));
byId("first").onclick = () => go(0);
byId("back").onclick = () => go(position - 1);
byId("forward").onclick = () => go(position + 1);
byId("last").onclick = () => go(Infinity);
byId("next-guess").onclick = () => go(next("guess"));
byId("next-withdrawal").onclick = () => go(next("withdraw"));
byId("position").oninput = (event) => go(Number(event.target.value));
document.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (move && view && !event.target.matches("input, select")) go(position + move);
};
showStage(1);
