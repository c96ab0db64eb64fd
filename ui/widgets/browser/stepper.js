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
