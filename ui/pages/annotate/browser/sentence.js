// The sentence. Slots open on a click, and other words can be chosen to become a slot.
function sentenceLine(desk) {
  const words = el("p", { class: "line", title: "Click or drag over words to make them a slot" });
  const refilled = el("p", { class: "refilled" });
  const original = el("p", { class: "original" });
  const marks = el("p", { class: "marked" });
  const make = el("button", { class: "action", onclick: () => desk.send({ kind: "add", start: chosen.start, end: chosen.end }) });
  const edit = keyButton("Edit the words", "W", () => line.reword());
  const field = el("textarea", { rows: 2, "aria-label": "The sentence's words", spellcheck: "true" });
  const keep = (text) => desk.send({ kind: "typed", part: "words", text, typing: true });
  // Going to another window, or reloading, is not finishing.
  const finish = () => {
    if (form.hidden || !document.hasFocus()) return;
    form.hidden = true;
    if (field.value !== desk.item.template) desk.send({ kind: "reword", text: field.value });
    else keep("");
  };
  field.oninput = () => keep(field.value);
  const hint = el("p", { class: "quiet" }, "Enter applies it. Delete a slot's mark to drop the slot, or write [ENT] for a new one.");
  const form = el("div", { class: "rewording", hidden: "" }, field, hint);
  field.onblur = finish;
  field.addEventListener("keydown", (event) => event.key === "Escape" && (field.value = desk.item.template));
  let [chosen, anchor, shown] = [null, null, null];

  function choose(piece, word, isDrag) {
    const extend = anchor?.piece === piece && (isDrag || anchor.word !== word);
    if (!extend && isDrag) return;
    const isSame = !extend && anchor?.word === word;
    anchor = isSame ? null : extend ? anchor : { piece, word };
    chosen = anchor && { start: Math.min(anchor.word.start, word.start), end: Math.max(anchor.word.end, word.end) };
    markChosen(piece);
  }

  function markChosen(piece) {
    const inside = (word) => chosen && word.start >= chosen.start && word.end <= chosen.end;
    for (const node of words.querySelectorAll(".word")) node.classList.toggle("chosen", Boolean(inside(node.word)));
    const text = (piece?.words ?? []).filter(inside).map((word) => word.gap + word.text).join("").trim();
    make.textContent = `Make “${text}” a slot`;
    make.hidden = !chosen;
  }

  function wordNodes(piece) {
    const nodes = piece.words.flatMap((word) => {
      const onpointerenter = (event) => event.buttons && event.pointerType === "mouse" && choose(piece, word, true);
      const node = el("span", { class: "word", onpointerdown: () => choose(piece, word, false), onpointerenter }, word.text);
      return [word.gap, Object.assign(node, { word })];
    });
    return [...nodes, piece.rest];
  }

  function slotNode(piece) {
    const classes = `slot ${colour(piece.colour)} ${piece.is_wrong ? "wrong" : ""} ${piece.slot === desk.open ? "active" : ""}`;
    return el("span", { class: classes, "data-key": piece.slot.slice(3), onclick: () => desk.focus(piece.slot) }, piece.text);
  }

  const line = {
    node: el("div", { class: "sentence" }, el("div", { class: "spoken" }, words, make, edit), marks, refilled, original, form),
    reword() {
      // Words that were refused, or left unfinished, come back.
      if (form.hidden) field.value = desk.item.typed.words || desk.item.template;
      form.hidden = false;
      field.focus();
    },
    isOpen: () => !form.hidden,
    close: () => (form.hidden = true),
    reset: () => desk.item?.typed.words && line.reword(),
    draw() {
      refilled.textContent = desk.item.refilled && `The programmes give: ${desk.item.refilled}`;
      original.textContent = desk.item.original && `You have changed the words. They were: ${desk.item.original}`;
      marks.textContent = desk.item.marks.map((mark) => `Raters marked ${mark}`).join("\n");
      const now = JSON.stringify([desk.item.id, desk.item.pieces, desk.open]);
      if (now === shown) return;
      [shown, chosen, anchor] = [now, null, null];
      words.replaceChildren(...desk.item.pieces.flatMap((piece) => (piece.slot ? slotNode(piece) : wordNodes(piece))));
      markChosen();
    },
  };
  return line;
}

const CLAIM = "claim";

function keyButton(label, key, onclick, attributes = {}) {
  return el("button", { onclick, "aria-keyshortcuts": key, ...attributes }, el("span", {}, label), el("kbd", { "aria-hidden": "true" }, key));
}

// Rebuilding a list under the pointer would swallow a click, so it waits until what it shows has changed.
function redraw(node, shows, children) {
  const now = JSON.stringify(shows);
  if (node.shows !== now) node.replaceChildren(...children());
  node.shows = now;
}

// A reading, with each slot that it uses shown as the words that stand there.
function spoken(reading, { pieces }) {
  return reading.split(/(\[ENT\d+\])/).map((text) => {
    const piece = pieces.find(({ slot }) => `[${slot}]` === text);
    return piece ? el("span", { class: `slot ${colour(piece.colour)}`, title: text }, piece.text) : text;
  });
}

// A slot's own programme ran on what the other slots compute, even where the sentence says something else.
function asComputed({ pieces, parts }) {
  const computed = (piece) => parts.find(({ name, differs }) => name === piece.slot && differs)?.text;
  return { pieces: pieces.map((piece) => ({ ...piece, text: computed(piece) ?? piece.text })) };
}

// The slots in their order of resolving, and then the claim.
function slotList(desk) {
  const node = el("ol", { class: "parts", "aria-label": "Slots, in the order of resolving" });

  function tools(part, at, count) {
    const tool = (sign, label, command, disabled) =>
      el("button", { class: "tool", title: label, "aria-label": label, disabled: disabled && "", onclick: () => desk.send({ ...command, part: part.name }) }, sign);
    return [
      count > 1 && tool("↑", `Resolve ${part.name} earlier`, { kind: "move", by: -1 }, at === 0),
      count > 1 && tool("↓", `Resolve ${part.name} later`, { kind: "move", by: 1 }, at === count - 1),
      tool("✕", `Make ${part.name} plain words`, { kind: "remove" }),
    ];
  }

  function row(part, at, parts) {
    const isClaim = part.name === CLAIM;
    const blank = isClaim ? "Optional: one programme that is true exactly when the whole sentence is" : "No programme yet";
    const key = isClaim ? "0" : part.name.slice(3);
    const opener = el(
      "button",
      { class: "opener", "aria-expanded": String(part.name === desk.open), onclick: () => desk.focus(part.name === desk.open ? null : part.name) },
      el("kbd", {}, key),
      el("span", { class: `slot name ${colour(part.colour)}` }, isClaim ? "Claim" : `[${part.name}]`),
      el(
        "span",
        { class: "says" },
        part.reading ? el("span", {}, spoken(part.reading, asComputed(desk.item)), " → ", el("b", { class: part.differs ? "fault" : "" }, part.text)) : el("span", { class: part.error ? "fault" : "quiet" }, part.error?.message ?? blank),
        part.is_doubted && el("span", { class: "badge edited", title: "It may give the right value for the wrong reason. Open the slot to see others." }, "coincidence?"),
      ),
    );
    return el("li", { class: part.name === desk.open ? "open" : "" }, opener, isClaim ? [] : tools(part, at, parts.length - 1));
  }

  const shows = () => [desk.open, desk.item.pieces, desk.item.parts.map((part) => [part.name, part.reading, part.text, part.differs, part.error, part.is_doubted])];
  return { node, draw: () => redraw(node, shows(), () => desk.item.parts.map(row)) };
}
