const LETTERS = "abcdefgh";
const NO_PROGRAMME =
  "No programme was found that gives this value. If it is a condition and no result, like 100 in “over 100”, press ✕ to make it plain words. " +
  "Otherwise write a programme below, or mark the item as one that cannot be expressed.";

// The right value, the programmes to pick from, and the altered table that tells them apart.
function candidateList(desk) {
  const value = el("input", { "aria-label": "The right value", placeholder: "Type a name or number", list: "cells", autocomplete: "off" });
  const cells = el("datalist", { id: "cells" });
  const take = el("button", { class: "action", onclick: () => desk.send({ kind: "value", part: desk.open, text: "" }) });
  const asking = el("div", { class: "asking" }, el("label", {}, "The right value", el("kbd", {}, "V"), value), cells, take);
  const list = el("div", { class: "candidates", role: "group", "aria-label": "Candidates" });
  const altered = el("section", { class: "altered" });
  const present = el("span");
  value.oninput = () => desk.send({ kind: "value", part: desk.open, text: value.value, typing: true });

  function option({ programme, reading, text, lit }, at, part) {
    const texts = telling?.texts ?? {};
    return el(
      "button",
      {
        class: "candidate",
        "aria-keyshortcuts": LETTERS[at].toUpperCase(),
        "aria-pressed": String(programme === part.programme),
        onclick: () => desk.send({ kind: "pick", part: part.name, text: programme }),
        onpointerenter: () => desk.light(lit),
        onpointerleave: () => desk.light(),
      },
      el("kbd", {}, LETTERS[at].toUpperCase()),
      el("span", { class: "says" }, spoken(reading, desk.item), el("code", {}, programme)),
      el("span", { class: "gives" }, el("b", {}, text), Object.hasOwn(texts, programme) && el("small", {}, `altered: ${texts[programme] ?? "nothing"}`)),
    );
  }

  function nothing(part) {
    if (!part.advice) return "Looking for candidates…";
    if (part.name === CLAIM) return "No claim was found. Write one below, or leave it empty.";
    return part.stated ? NO_PROGRAMME : "No candidate was found. Type the right value.";
  }

  function alteredTable({ table, changes }) {
    const shown = grid(table);
    shown.node.querySelector(".notes").remove();
    const marks = changes.map(({ row, position }) => ({ kind: "kept", index: 1, list: { position, rows: [row] } }));
    shown.light(marks);
    for (const { row, position, old } of changes) shown.cell(position, row)?.prepend(el("s", {}, old), " ");
    requestAnimationFrame(() => shown.light(marks)); // scrolls to them, once it is on the page
    const advice = "Several programmes give the same value, so it may be a coincidence. Pick the one that would keep the sentence true if the table were like this.";
    const column = (position) => table.columns.find((other) => other.position === position)?.name ?? "The heading";
    const change = ({ row, position, old }) => `${column(position)} in row ${row + 1} was ${old || "empty"}`;
    const changed = el("p", { class: "changes" }, `${changes.slice(0, 6).map(change).join("; ")}${changes.length > 6 ? "; and more" : ""}.`);
    return [el("h4", {}, "An altered table"), el("p", { class: "quiet" }, advice, present), changed, shown.node];
  }

  let [offered, telling] = [[], null];
  return {
    nodes: [asking, list],
    altered,
    askValue: () => !asking.hidden && value.select(),
    pickOf: (letter) => offered[LETTERS.indexOf(letter)] && { kind: "pick", part: desk.open, text: offered[LETTERS.indexOf(letter)].programme },
    draw(part, isNew) {
      asking.hidden = part.name === CLAIM;
      desk.fill(value, part.stated, isNew);
      take.hidden = !part.differs;
      take.textContent = `Write “${part.text}” instead`;
      const texts = () => new Set(desk.item.table.rows.flatMap((row) => row.cells).slice(0, 400));
      redraw(cells, desk.item.id, () => [...texts()].map((text) => el("option", { value: text })));
      // The last advice stays until the next arrives, unless it was for another slot or value.
      const asked = JSON.stringify([desk.item.id, desk.item.template, part.name, part.stated]);
      offered = part.advice?.options ?? (asked === list.asked ? offered : []);
      telling = part.advice ? part.advice.telling : asked === list.asked ? telling : null;
      list.asked = asked;
      const rows = () => (offered.length ? offered.map((found, at) => option(found, at, part)) : [el("p", { class: "quiet" }, nothing(part))]);
      redraw(list, [asked, offered, desk.item.pieces, part.programme, telling?.texts, !offered.length && !part.advice], rows);
      redraw(altered, telling, () => (telling ? alteredTable(telling) : []));
      present.textContent = Object.hasOwn(telling?.texts ?? {}, part.programme) ? ` The present programme gives ${telling.texts[part.programme] ?? "nothing"} there.` : "";
    },
  };
}

const MOST_COMPLETIONS = 7;

// The programme as text. A copy behind the field carries the error's mark, which a textarea cannot.
function codeField(desk) {
  const field = el("textarea", { rows: 1, spellcheck: "false", autocapitalize: "off", autocomplete: "off", "aria-label": "Programme" });
  const behind = el("div", { class: "behind", "aria-hidden": "true" });
  const message = el("p", { class: "fault", role: "alert" });
  const offers = el("div", { class: "completions", role: "listbox" });
  let [offered, current, begun, part] = [[], 0, "", null];

  function paint() {
    const error = part.typed === field.value ? part.error : null;
    const marked = error?.at == null ? [field.value] : [error.before, el("mark", {}, error.at || " "), error.after];
    behind.replaceChildren(...marked, " ");
    if (part.typed === field.value) message.textContent = error?.message ?? "";
  }

  function suggest() {
    const before = field.value.slice(0, field.selectionStart);
    // Closed columns and texts are blanked first, so that what is inside them begins nothing.
    const open = before.replace(/<(?:[^>\\]|\\.)*>|"(?:[^"\\]|\\.)*"|\[\w+\]/g, (whole) => " ".repeat(whole.length));
    begun = before.slice(before.length - (open.match(/"[^"]*$|<[^>]*$|\[\w*$|\b[A-Za-z]\w*$/)?.[0].length ?? 0));
    const sought = begun.toLowerCase();
    const cells = () => [...new Set(desk.item.table.rows.flatMap((row) => row.cells))].map((text) => JSON.stringify(text));
    const known = sought[0] === '"' ? cells().map((text) => ({ insert: text, label: text, meaning: "a cell" })) : desk.item.vocabulary;
    const bare = sought.replace(/^["<[]/, "");
    const place = ({ insert }) => (bare === sought || insert[0] === sought[0] ? insert.toLowerCase().replace(/^["<[]/, "").indexOf(bare) : -1);
    offered = sought ? known.filter((word) => place(word) >= 0 && word.insert !== `[${part.name}]`) : [];
    offered = offered.sort((a, b) => (place(a) > 0) - (place(b) > 0) || a.insert.length - b.insert.length).slice(0, MOST_COMPLETIONS);
    offer(0);
  }

  function offer(at) {
    current = (at + offered.length) % offered.length;
    const line = (word, place) =>
      el("div", { role: "option", "aria-selected": String(place === current), onpointerdown: (event) => (event.preventDefault(), complete(word)) }, el("code", {}, word.label), el("span", {}, word.meaning));
    offers.replaceChildren(...offered.map(line));
  }

  function complete({ insert }) {
    const end = field.selectionStart;
    field.setRangeText(insert, end - begun.length, end + (field.value[end] === insert.at(-1)), "end");
    field.oninput();
  }

  const dismiss = () => ((offered = []), offer(0));
  field.onblur = dismiss;
  field.oninput = () => {
    desk.send({ kind: "programme", part: part.name, text: field.value, typing: true });
    paint();
    suggest();
  };
  field.onkeydown = (event) => {
    const actions = { ArrowDown: () => offer(current + 1), ArrowUp: () => offer(current - 1), Escape: dismiss };
    actions.Tab = actions.Enter = () => complete(offered[current]);
    if (!offered.length || !actions[event.key] || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  };

  return {
    node: el("div", { class: "writing" }, el("div", { class: "code" }, behind, field, offers), message),
    focus: () => (field.focus(), field.setSelectionRange(field.value.length, field.value.length)),
    draw(shown, isNew) {
      part = shown;
      desk.fill(field, part.typed, isNew);
      paint();
    },
  };
}

// The programme as nested menus. The server says what fits in each place.
function menuTree(desk) {
  const node = el("div", { class: "menus" });

  function line({ place, label, constant, groups }, part) {
    const name = place.length ? `Part ${place.map((at) => at + 1).join(".")}` : "The whole programme";
    const choose = (event) => {
      desk.send({ kind: "choose", part, place, entry: Number(event.target.value) });
      event.target.blur();
    };
    const group = ({ name, entries }) => el("optgroup", { label: name }, entries.map(([at, text]) => el("option", { value: at }, text)));
    const onchange = (event) => desk.send({ kind: "constant", part, place, text: event.target.value });
    return el(
      "div",
      { style: `margin-left: ${place.length * 1.1}rem` },
      el("select", { "aria-label": name, onchange: choose }, el("option", { selected: "", disabled: "" }, label), groups.map(group)),
      constant != null && el("input", { value: constant, "aria-label": `${name}: value`, onchange }),
    );
  }

  return {
    node,
    draw(part) {
      node.hidden = !desk.showsMenus;
      redraw(node, [part.name, part.menus], () => (part.menus ?? []).map((menu) => line(menu, part.name)));
    },
  };
}

// Everything for correcting the open slot.
function slotPanel(desk) {
  const [candidates, code, menus] = [candidateList(desk), codeField(desk), menuTree(desk)];
  const toggle = el("button", { class: "plain", onclick: () => desk.toggleMenus() });
  const heading = el("div", { class: "heading" }, el("span", {}, "Or write the programme"), el("kbd", {}, "P"), toggle);
  const node = el("div", { class: "fixing" }, candidates.nodes, heading, code.node, menus.node);
  let drawn = null;
  return {
    node,
    candidates,
    code,
    draw() {
      const part = desk.part();
      const now = part && `${desk.data.token} ${part.name}`;
      const isNew = now !== drawn;
      drawn = now;
      node.hidden = candidates.altered.hidden = !part;
      if (!part) return;
      toggle.textContent = desk.showsMenus ? "Hide the menus" : "Use menus";
      for (const view of [candidates, code, menus]) view.draw(part, isNew);
    },
  };
}
