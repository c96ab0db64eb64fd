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

const percent = (share) => (share > 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const section = (label, ...content) => el("section", {}, el("h4", {}, label), content.flat());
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
  const part = slot.trace[step]?.programme;
  const at = part ? slot.programme.indexOf(part) : -1;
  const text = at < 0 ? [slot.programme] : [slot.programme.slice(0, at), el("mark", {}, part), slot.programme.slice(at + part.length)];
  const label = slot.probability == null ? "Programme" : `Programme (probability ${percent(slot.probability)})`;
  const below = slot.error ? el("p", { class: "fault" }, slot.error.message) : el("p", { class: "reading" }, slot.reading);
  return section(label, el("code", { class: colour(index) }, text), below);
}

function trace({ slot, index, step }) {
  const { reading, result, notes } = slot.trace[step];
  return section(
    `Trace: operator ${step + 1} of ${slot.trace.length}`,
    el("p", { class: "trace" }, reading, " → ", el("span", { class: `slot ${colour(index)}` }, result)),
    notes.map((note) => el("p", { class: "quiet" }, note)),
  );
}

function marksOf(moment, slots) {
  if (moment.slot) {
    const step = moment.slot.trace[moment.step];
    return step ? ["read", "kept"].flatMap((kind) => step[kind].map((list) => ({ list, kind, index: moment.index }))) : [];
  }
  // The cells that each slot's value came from. The smallest sets go last, so that they show.
  const marks = slots.flatMap((slot, index) => slot.trace.flatMap((step, at) => step.kept.map((list) => ({ list, index, kind: at === slot.trace.length - 1 ? "kept" : "read" }))));
  return marks.sort((a, b) => (a.kind === "kept") - (b.kind === "kept") || b.list.count - a.list.count);
}

function isTyping(event) {
  const target = event.composedPath()[0];
  return target.isContentEditable || target.closest?.("input, textarea, select, [role=radiogroup], [role=listbox]");
}

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement, "stepper");
  const identity = JSON.stringify(data);
  if (root.identity !== identity) build(root, data);
  root.identity = identity;

  const onKey = (event) => {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey || isTyping(event)) return;
    event.preventDefault();
    root.move?.(move);
  };
  document.removeEventListener("keydown", root.onKey);
  document.addEventListener("keydown", (root.onKey = onKey));
  return () => document.removeEventListener("keydown", onKey);
}

function build(root, data) {
  const table = grid(data.table);
  root.move = null;
  root.classList.toggle("alone", !data.slots.length);
  if (!data.slots.length) return root.replaceChildren(table.node);

  const moments = momentsOf(data);
  const panel = el("div", { class: "panel" });
  const position = el("span", { class: "position", "aria-live": "polite" });
  const back = el("button", { "aria-label": "Previous step", title: "Left arrow key", onclick: () => root.move(-1) }, "←");
  const forward = el("button", { class: "forward", title: "Right arrow key", onclick: () => root.move(1) });
  let at = 0;

  root.move = (by) => {
    at = (at + by + moments.length) % moments.length;
    const moment = moments[at];
    const [isFilled, active] = [(name) => moment.filled.includes(name), moment.slot?.name];
    position.textContent = at ? `Step ${at} of ${moments.length - 1}` : "Reasoning";
    forward.textContent = at === 0 ? "Step through →" : at === moments.length - 1 ? "Finish →" : "Next →";
    back.hidden = at === 0;
    const details = !moment.slot ? overview(data) : moment.step < 0 ? [scheduler(moment.slot, data.slots), programme(moment)] : [programme(moment), trace(moment)];
    panel.replaceChildren(
      section("Template", el("p", { class: "template" }, sentence(data.pieces, at ? isFilled : () => false, active))),
      section("Dependencies", graph(data.slots, data.order, isFilled, active)),
      ...details,
    );
    table.light(marksOf(moment, data.slots));
  };
  root.replaceChildren(el("div", { class: "reasoning" }, el("header", {}, position, back, forward), panel), table.node);
  root.move(0);
}
