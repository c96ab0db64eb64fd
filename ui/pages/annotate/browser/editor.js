// The server does one thing at a time for a page, so what can wait is fetched when the person pauses.
const [PAUSE_AFTER_EDIT, PAUSE_BEFORE_CLOSED_SLOTS] = [150, 700];
const FETCHING = ["read", "advise", "menus", "try", "look"];
const DECISIONS = ["accept", "insist", "skip", "reject", "inexpressible"];
// After these, slots may have other names, so nothing else is sent until the server has answered.
const RESHAPING = [...DECISIONS, "add", "remove", "reword", "undo", "choose"];

export default function ({ parentElement }) {
  const root = rootOf(parentElement, "annotator");
  const listening = listenAnew(root);
  const { signal } = listening;
  const show = ({ detail }) => {
    root.desk ??= buildDesk(root);
    root.desk.box.transmit = detail.transmit;
    root.desk.show(detail.data);
  };
  document.addEventListener(DESK_ANSWERED, show, { signal });
  for (const [type, handler] of [["keydown", "onKey"], ["focusin", "onFocus"], ["pointerdown", "onPointer"]]) {
    window.addEventListener(type, (event) => root.isConnected && root.desk?.keys[handler](event), { signal, capture: true });
  }
  // Focus that moves within the shadow root is not told to the window.
  root.addEventListener("focusin", (event) => root.desk?.keys.onFocus(event), { signal });
  window.addEventListener("beforeunload", (event) => root.desk?.isUnsaved() && event.preventDefault(), { signal });
  document.dispatchEvent(new Event(EDITOR_LOADED));
  return () => listening.abort();
}

function buildDesk(root) {
  const desk = { open: null, showsMenus: false };
  const keeping = el("span", { class: "keeping" });
  const box = (desk.box = outbox(drawState, () => root.isConnected));
  const seen = sight(drawState);
  let [table, stirredAt, adviceTimer] = [null, 0, null];

  function drawState() {
    const key = desk.keys.waiting()?.key.toUpperCase();
    desk.isKeyRefused &&= !desk.hasSeen();
    root.setAttribute("aria-busy", String(box.has() || !seen.has() || desk.keys.isInWord()));
    for (const button of root.querySelectorAll("[aria-keyshortcuts]:not(.listed *)")) button.classList.toggle("pressed", button.ariaKeyShortcuts === key);
    const isLate = box.isLate && desk.isUnsaved();
    keeping.textContent = isLate ? "Your last change is not stored yet. Trying again…" : desk.isKeyRefused ? "Keys wait until you have seen the item." : "";
  }

  desk.isUnsaved = () => box.has(({ kind }) => !FETCHING.includes(kind));
  desk.part = () => desk.item?.parts.find(({ name }) => name === desk.open);
  desk.send = (command) => {
    const waitsFor = ["undo", "comment", "typed"].includes(command.kind) ? DECISIONS : RESHAPING;
    if (box.has(({ kind }) => waitsFor.includes(kind))) return;
    clearTimeout(adviceTimer);
    box.send({ ...command, token: desk.data.token });
  };
  desk.hasSeen = (moment) => seen.has(moment) && !box.has(({ kind }) => DECISIONS.includes(kind));
  desk.refuseKey = () => {
    desk.isKeyRefused = true;
    seen.restart();
  };
  desk.decide = (kind, text = "") => desk.hasSeen() && desk.send({ kind, text });
  desk.undo = () => desk.send({ kind: "undo" });
  desk.focus = (name) => {
    desk.open = name;
    draw();
    askForMore(0);
  };
  desk.toggleMenus = () => {
    desk.showsMenus = !desk.showsMenus;
    if (!desk.showsMenus) desk.send({ kind: "menus", part: null });
    desk.focus(desk.open);
  };
  // What a person is typing is newer than what the server last sent.
  desk.fill = (field, text, isNew) => {
    const isTyping = root.getRootNode().activeElement === field || box.has(({ typing }) => typing);
    if ((isNew || !isTyping) && field.value !== text) field.value = text;
  };
  desk.light = (lit) => {
    if (!desk.item) return; // the pointer leaves a candidate of the last item
    const parts = desk.part() ? [{ ...desk.part(), ...(lit && { lit }) }] : desk.item.parts.filter(({ name }) => name !== CLAIM);
    const marks = parts.flatMap((part) => part.lit.map((mark) => ({ ...mark, index: part.colour })));
    table.light(marks.sort((a, b) => (a.kind === "kept") - (b.kind === "kept")));
  };

  const [line, slots, panel, bar] = [sentenceLine(desk), slotList(desk), slotPanel(desk), decisionBar(desk)];
  const [notice, progress, title, origin, cells] = ["notice", "quiet", "title", "quiet", "cells"].map((name) => el("div", { class: name }));
  const undo = keyButton("Undo", "U", desk.undo);
  const again = el("button", { onclick: () => desk.send({ kind: "next" }) }, "Look again");
  const [why, elsewhere] = [el("p"), el("div", { class: "elsewhere" })];
  const empty = el("div", { class: "empty" }, why, elsewhere, again);
  const goTo = ({ id, name }) => el("button", { class: "primary", onclick: () => desk.send({ kind: "go", collection: id }) }, name);
  const hint = el("p", { class: "quiet" }, "Press a slot's number to correct it. Click words of the sentence to make them a slot.");
  const sides = el("div", { class: "sides" }, el("div", { class: "left" }, slots.node, panel.node, hint), el("div", { class: "right" }, cells, panel.candidates.altered));
  const sheet = el("div", { class: "sheet" }, el("div", { class: "about" }, title, origin), line.node, bar.node, sides);
  root.append(el("div", { class: "top" }, notice, keeping, progress, undo), sheet, empty);
  root.addEventListener("keydown", onFieldKey);
  // A clicked button must not keep the focus, or Enter would press it again.
  root.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  desk.keys = keyboard(desk, { line, panel, bar }, drawState);

  function draw() {
    const { item, data } = desk;
    notice.className = `notice ${data.notice?.tone ?? ""}`;
    notice.textContent = notice.title = data.notice?.text ?? "";
    progress.textContent = data.progress;
    undo.disabled = !data.can_undo;
    [sheet.hidden, empty.hidden] = [!item, Boolean(item)];
    why.textContent = data.waiting?.words ?? "";
    const others = data.waiting?.elsewhere ?? [];
    redraw(elsewhere, others, () => (others.length ? [el("span", {}, "There is work for you in"), ...others.map(goTo)] : []));
    if (!item) return;
    [title.textContent, origin.textContent] = [item.title, item.origin];
    if (!desk.part()) desk.open = null;
    redraw(cells, [item.id, item.table.columns], () => [(table = grid(item.table)).node]);
    table.showRows(item.table.rows);
    for (const view of [line, bar, slots, panel]) view.draw();
    desk.light();
  }

  function askForMore(pause) {
    clearTimeout(adviceTimer);
    // Any other answer would take the place of the pick that is being shown.
    if (!desk.item || box.has() || desk.keys.waiting()?.pick) return;
    const open = desk.part();
    const ask = (command, wait) => (adviceTimer = setTimeout(() => desk.send(command), wait));
    if (open && desk.showsMenus && !open.menus) return ask({ kind: "menus", part: open.name }, 0);
    if (desk.item.is_unread) return ask({ kind: "read" }, pause);
    const part = [open, ...desk.item.parts.filter(({ name }) => name !== CLAIM)].find((other) => other && !other.advice);
    const wait = part === open ? pause : stirredAt + PAUSE_BEFORE_CLOSED_SLOTS - performance.now();
    if (part) ask({ kind: "advise", part: part.name }, wait);
  }

  desk.show = (data) => {
    const [before, wasEdited] = [desk.data, desk.isUnsaved()];
    [desk.data, desk.item] = [data, data.item];
    box.acknowledge(data.acknowledged);
    const isNew = before?.token !== data.token;
    // After a conflict the item is the same, and whoever is typing goes on in their field.
    const isOther = !before || before.item?.id !== data.item?.id;
    if (isOther) {
      line.close();
      root.getRootNode().activeElement?.blur();
    }
    if (isNew) {
      desk.keys.drop();
      seen.restart();
      box.restartClock();
    }
    // A new item opens at its first fault, and so does a sentence that has gained a slot.
    if (data.item && (isNew || data.item.parts.length !== before.item.parts.length)) {
      desk.open = data.item.parts.find(({ name }) => data.item.problems.some(({ place }) => place === name))?.name ?? null;
    }
    if (data.item?.is_warned && !before?.item?.is_warned) {
      desk.open = data.item.parts.find(({ is_doubted }) => is_doubted)?.name ?? desk.open;
      seen.restart();
    }
    if (isNew || wasEdited) stirredAt = performance.now();
    draw();
    drawState();
    if (isOther) {
      for (const view of [bar, line]) view.reset();
      if (root.getBoundingClientRect().top < 0) root.scrollIntoView();
    } else if (isNew && data.item) bar.refill();
    askForMore(wasEdited && !isNew ? PAUSE_AFTER_EDIT : 0);
  };
  return desk;
}

// Commands wait here until the server acknowledges them. One message is under way at a time, and repeats them all.
function outbox(onChange, isOnPage) {
  const client = Math.random().toString(36).slice(2);
  let [waiting, numbered, sent, since, retry] = [[], 0, 0, performance.now(), null];
  const box = { transmit: null, isLate: false };

  function flush() {
    clearTimeout(retry);
    if (!waiting.length || !isOnPage()) return;
    sent = numbered;
    box.transmit({ client, commands: waiting });
    retry = setTimeout(() => {
      box.isLate = true;
      flush();
      onChange();
    }, 4000);
  }

  box.send = (command) => {
    const last = waiting.at(-1);
    // Keystrokes that have not left yet make way for the newer text.
    const replaces = command.typing && last?.typing && last.number > sent && last.kind === command.kind && last.part === command.part;
    const seconds = (document.hidden ? 0 : (performance.now() - since) / 1000) + (replaces ? waiting.pop().seconds : 0);
    const isIdle = !waiting.some(({ number }) => number <= sent);
    since = performance.now();
    waiting.push({ ...command, number: ++numbered, seconds });
    if (isIdle) flush();
    onChange();
  };
  box.acknowledge = ({ [client]: number }) => {
    if (!(number >= sent)) return;
    [waiting, box.isLate] = [waiting.filter((command) => command.number > number), false];
    flush();
  };
  box.has = (test = () => true) => waiting.some(test);
  box.restartClock = () => (since = performance.now());
  return box;
}
