function isTyping(event) {
  const target = event.composedPath()[0];
  return target.isContentEditable || target.closest?.("input, textarea, select, [role=radiogroup], [role=listbox]");
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "stepper");
  const identity = JSON.stringify(data);
  root.more = () => setTriggerValue("more", true);
  if (root.identity !== identity) build(root, data);
  root.identity = identity;

  const onKey = (event) => {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey || isTyping(event)) return;
    event.preventDefault();
    root.move?.(move);
  };
  const listening = listenAnew(root);
  document.addEventListener("keydown", onKey, { signal: listening.signal });
  document.addEventListener(SHOW_VIEW, (event) => root.show?.(event.detail), { signal: listening.signal });
  return () => listening.abort();
}

function promise(root, { status, objections, offers_more }) {
  return el(
    "div",
    { class: `promise of-${status.name}` },
    badge(status),
    el("div", { class: "meaning" }, el("p", {}, status.meaning), objections.map((line) => el("p", { class: "objection" }, line))),
    offers_more && el("button", { class: "action", title: "Other sentences of this kind", onclick: () => root.more() }, "More like this"),
  );
}

function build(root, data) {
  const table = grid(data.table);
  root.move = root.show = null;
  if (!data.status) return root.replaceChildren(table.node);

  const views = [...(data.slots.length ? [slotsView(data)] : []), claimView(data)];
  const tabs = views.map(({ label }) => el("button", { role: "tab", onclick: () => root.show(label) }, label));
  const panel = el("div", { class: "panel", role: "tabpanel" });
  const position = el("span", { class: "position", "aria-live": "polite" });
  const back = el("button", { "aria-label": "Previous step", title: "Left arrow key", onclick: () => root.move(-1) }, "←");
  const forward = el("button", { class: "forward", title: "Right arrow key", onclick: () => root.move(1) });
  let [view, at] = [null, 0];

  root.move = (by) => {
    at = (at + by + view.steps + 1) % (view.steps + 1);
    position.textContent = at ? `Step ${at} of ${view.steps}` : "";
    forward.textContent = at === 0 ? "Step through →" : at === view.steps ? "Finish →" : "Next →";
    back.hidden = at === 0;
    forward.hidden = !view.steps;
    const { sections, marks } = view.at(at);
    panel.replaceChildren(...sections);
    table.light(marks);
  };
  // The open tab outlives a rebuild, so that the claim can be watched while a programme is edited.
  root.show = (label) => {
    [view, at] = [views.find((other) => other.label === label) ?? views[0], 0];
    root.opened = label;
    tabs.forEach((tab, place) => tab.setAttribute("aria-selected", String(views[place] === view)));
    root.move(0);
  };
  const header = el("header", {}, el("div", { role: "tablist" }, tabs), position, back, forward);
  root.replaceChildren(promise(root, data), el("div", { class: "reasoning" }, header, panel), table.node);
  root.show(root.opened);
}

// Moment 0 is the finished sentence. Then each slot, in scheduled order, is taken and its trace is run.
function momentsOf({ slots, order }) {
  const moments = [{ filled: order }];
  order.forEach((name, turn) => {
    const index = slots.findIndex((slot) => slot.name === name);
    const slot = slots[index];
    const upTo = (done) => order.slice(0, turn + (done ? 1 : 0));
    moments.push({ slot, index, turn, step: -1, filled: upTo(!slot.trace.length) });
    slot.trace.forEach((_, step) => moments.push({ slot, index, turn, step, filled: upTo(step === slot.trace.length - 1) }));
  });
  return moments;
}

const chip = (name, index) => el("span", { class: `slot open ${colour(index)}` }, name);

function overview({ slots, order }) {
  const lines = order.map((name) => {
    const index = slots.findIndex((slot) => slot.name === name);
    const slot = slots[index];
    return el("li", {}, chip(name, index), el("span", { class: slot.error ? "fault" : "" }, slot.error ? slot.error.message : slot.reading));
  });
  return [section("Slots, in scheduled order", el("ul", { class: "overview" }, lines))];
}

function scheduler(slot, slots) {
  const bars = Object.entries(slot.schedule).map(([name, share]) => {
    const index = slots.findIndex((other) => other.name === name);
    const fill = el("i");
    fill.style.width = `${share * 100}%`;
    const only = Object.keys(slot.schedule).length === 1;
    return el("div", { class: `bar ${colour(index)}` }, chip(name, index), el("span", {}, fill), el("b", {}, only ? "100%" : percent(share)));
  });
  return section("Scheduler: which slot next?", bars.length ? bars : el("p", { class: "quiet" }, "The order follows from the programmes' dependencies."));
}

function programme({ slot, index, step }) {
  const label = slot.probability == null ? "Programme" : `Programme (probability ${percent(slot.probability)})`;
  const below = slot.error ? el("p", { class: "fault" }, slot.error.message) : el("p", { class: "reading" }, slot.reading);
  return section(label, code(slot, step, index), below);
}

function marksOf(moment, slots) {
  if (moment.slot) return stepMarks(moment.slot.trace[moment.step], moment.index);
  // The cells that each slot's value came from.
  const marks = slots.flatMap(({ trace, choice }, index) => {
    const last = trace.findLast((step) => !step.programme.startsWith("PRINTED("));
    return trace.flatMap((step) => step.kept.map((list) => ({ list, index, choice, kind: step === last ? "kept" : "read" })));
  });
  return layered(marks);
}

function slotsView(data) {
  const moments = momentsOf(data);
  function at(place) {
    const moment = moments[place];
    const [isFilled, active] = [(name) => moment.filled.includes(name), moment.slot?.name];
    const details = !moment.slot ? overview(data) : moment.step < 0 ? [scheduler(moment.slot, data.slots), programme(moment)] : [programme(moment), trace(moment.slot, moment.step, moment.index)];
    const sections = [
      section("Template", el("p", { class: "template" }, sentence(data.pieces, place ? isFilled : () => false, active))),
      // Grouped rows need the room.
      ...(moment.slot?.trace[moment.step]?.groups ? [] : [section("Dependencies", graph(data.slots, data.order, isFilled, active))]),
      ...details,
    ];
    return { sections, marks: marksOf(moment, data.slots) };
  }
  return { label: "Slots", steps: moments.length - 1, at };
}

// The dependency graph. A slot stands one column to the right of the last slot that it needs.
function graph(slots, order, isFilled, active) {
  const [height, across, down] = [30, 30, 9];
  const table = { name: "table", index: 5, depth: 0, needs: [], width: 52 };
  const byName = Object.fromEntries(slots.map((slot, index) => [slot.name, { ...slot, index }]));
  const layers = [[table]];
  for (const node of order.map((name) => byName[name])) {
    const needs = node.depends_on.filter((name) => name in byName).map((name) => byName[name]);
    node.needs = needs.length ? needs : [table];
    node.depth = Math.max(...node.needs.map((needed) => needed.depth)) + 1;
    node.label = (node.text ?? "failed").length > 18 ? `${node.text.slice(0, 17)}…` : (node.text ?? "failed");
    node.width = 58 + 7 * node.label.length;
    (layers[node.depth] ??= []).push(node);
  }
  const tallest = Math.max(...layers.map((layer) => layer.length));
  const skips = Object.values(byName).some((node) => node.needs.some((needed) => node.depth - needed.depth > 1));
  const top = skips ? 16 : 2;
  let left = 2;
  for (const layer of layers) {
    const width = Math.max(...layer.map((node) => node.width));
    layer.forEach((node, place) => Object.assign(node, { width, x: left, y: top + (place + (tallest - layer.length) / 2) * (height + down) }));
    left += width + across;
  }

  const edge = (from, to) => {
    const [x1, y1, x2, y2] = [from.x + from.width, from.y + height / 2, to.x - 2, to.y + height / 2];
    const arch = to.depth - from.depth > 1 ? 38 : 0;
    const curve = `M${x1},${y1} C${x1 + 14},${y1 - arch} ${x2 - 20},${y2 - arch} ${x2 - 6},${y2}`;
    return el("g", { class: `edge ${colour(from.index)}` }, el("path", { d: curve }), el("path", { class: "head", d: `M${x2},${y2} l-7,-4 v8 z` }));
  };
  const box = (node) => {
    const { width } = node;
    const label = node === table ? "" : isFilled(node.name) ? node.label : "?";
    return el(
      "g",
      { class: `node ${colour(node.index)} ${node.name === active ? "active" : ""}`, transform: `translate(${node.x},${node.y})` },
      el("rect", { width, height, rx: 7 }),
      el("text", { class: "name", x: 8, y: 19 }, node.name),
      el("text", { x: width - 8, y: 19.5, "text-anchor": "end" }, label),
    );
  };
  const nodes = layers.flat();
  const size = [left - across + 2, top + tallest * (height + down) - down + 2];
  return el(
    "svg",
    { class: "graph", viewBox: `0 0 ${size.join(" ")}`, width: size[0], role: "img", "aria-label": "Dependency graph" },
    nodes.flatMap((node) => node.needs.map((needed) => edge(needed, node))),
    nodes.map(box),
  );
}

// A step singles out nothing if it keeps all that it read, or if a step around it goes on to keep fewer of the same cells.
function claimMarks(trace, index) {
  const kept = trace.map((step) => new Set(step.kept.flatMap(({ position, rows }) => rows.map((row) => `${position} ${row}`))));
  const isWithin = (few, many) => few.size > 0 && few.size < many.size && [...few].every((cell) => many.has(cell));
  return trace.flatMap((step, at) => {
    const isNarrowed = trace.some((outer, place) => outer.programme.includes(step.programme) && isWithin(kept[place], kept[at]));
    const narrows = (list) => list.count === 1 || step.read.some((read) => read.position === list.position && list.count < read.count);
    return step.kept.map((list) => ({ list, index, kind: !isNarrowed && narrows(list) ? "kept" : "read" }));
  });
}

// Place 0 is the whole claim, with every cell that it rests on. Then comes each operator of its trace.
function claimView({ claim }) {
  if (!claim) {
    const sections = [el("p", { class: "quiet" }, "These words were not read into a claim, so there is nothing to step through.")];
    return { label: "Claim", steps: 0, at: () => ({ sections, marks: [] }) };
  }
  const index = claim.estimate ? 1 : { supported: 2, refuted: 4, unknown: 5 }[claim.verdict];
  const words = section("Sentence", el("p", { class: "template" }, claim.sentence));
  const label = `${claim.estimate ? "Guessed claim" : "Claim"}${claim.logic ? ` (${claim.logic})` : ""}`;

  function whole() {
    const readAs = section(claim.estimate ? "Guessed to mean" : "Read as", el("p", { class: "read-as" }, claim.reading));
    return { sections: [words, readAs, section(label, code(claim, -1, index))], marks: layered(claimMarks(claim.trace, index)) };
  }
  const one = (step) => ({ sections: [words, section(label, code(claim, step, index)), trace(claim, step, index)], marks: stepMarks(claim.trace[step], index) });
  return { label: "Claim", steps: claim.trace.length, at: (place) => (place ? one(place - 1) : whole()) };
}
