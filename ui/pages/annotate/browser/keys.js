// A letter that changes something waits this long, in case it is the start of a word. A candidate's is shown meanwhile.
const WORD_GAP = 400;
// An item takes no key until it has been on the screen, with no key pressed, for this long.
const FIRST_LOOK = 350;

// Whether the person has seen what the editor shows. A run of keys that began before it appeared never reaches it.
function sight(onChange) {
  let [seenAt, turn] = [Infinity, 0];
  return {
    has: (moment = performance.now()) => moment >= seenAt,
    restart() {
      const own = ++turn;
      seenAt = Infinity;
      const seen = () => own === turn && ((seenAt = performance.now()), onChange());
      requestAnimationFrame(() => setTimeout(seen, FIRST_LOOK));
      onChange();
    },
  };
}

// The keyboard outside fields. Words that are typed there go into the comment, and none of their letters acts.
function keyboard(desk, { line, panel, bar }, onChange) {
  let [typed, waiting, timer, lastKey, tabbedTo] = ["", null, null, "", null];

  function endWord(acts) {
    const { action, pick } = waiting ?? {};
    clearTimeout(timer);
    [typed, waiting] = ["", null];
    if (pick) desk.send(acts ? pick : { kind: "look" });
    else if (acts) action?.();
    onChange();
  }

  function actionOf(key) {
    if (key === "u") return desk.undo;
    if (!desk.item) return null;
    const names = desk.item.parts.map(({ name }) => name);
    if (/^\d$/.test(key)) {
      const name = key === "0" ? CLAIM : `ENT${key}`;
      return names.includes(name) && (() => desk.focus(name));
    }
    if (LETTERS.includes(key)) return desk.open && (() => panel.candidates.pickOf(key) && desk.send(panel.candidates.pickOf(key)));
    const step = (by) => desk.focus(names.at((Math.max(names.indexOf(desk.open), by < 0 ? 0 : -1) + by) % names.length));
    const inSlot = (then) => () => (desk.open || desk.focus(names[0]), then());
    return {
      s: () => desk.decide("skip"),
      n: () => desk.decide("inexpressible"),
      y: desk.item.is_warned && (() => desk.decide("insist")),
      x: bar.askWhy,
      m: () => bar.comment(),
      w: line.reword,
      v: inSlot(panel.candidates.askValue),
      p: inSlot(panel.code.focus),
      j: () => step(1),
      k: () => step(-1),
    }[key];
  }

  function onCharacter(character) {
    const [key, before] = [character.toLowerCase(), waiting?.key];
    const action = actionOf(key);
    const movesOn = /\d/.test(key) || (LETTERS.includes(before) && "jk".includes(key)) || (before === "u" && key === "u");
    if (!action || (before && !movesOn)) {
      const text = typed + character;
      endWord(false);
      return desk.item && bar.comment(text);
    }
    const word = before ? character : typed + character;
    endWord(true);
    [typed, timer] = [word, setTimeout(() => endWord(true), WORD_GAP)];
    if (`${LETTERS}snyu`.includes(key)) waiting = { key, action, pick: panel.candidates.pickOf(key) };
    else action();
    if (waiting?.pick) desk.send({ ...waiting.pick, kind: "try" });
    onChange();
  }

  function onKey(event) {
    const [target, { key }] = [event.composedPath()[0], event];
    const isUndo = (event.ctrlKey || event.metaKey) && key?.toLowerCase() === "z" && !event.shiftKey;
    lastKey = key;
    if (!key || event.isComposing || (!isUndo && (event.ctrlKey || event.metaKey || event.altKey))) return;
    if (document.querySelector("[role=dialog], [role=menu]") || target.matches?.("input, textarea, select") || target.isContentEditable) return;
    if (target === tabbedTo && (key === "Enter" || key === " ") && target.matches("button, a")) return;
    if (key === "Backspace") return endWord(false);
    if ((key === " " && !typed) || (key.length > 1 && key !== "Enter" && key !== "Escape")) return;
    if (key !== "Escape" && !isUndo && bar.asksWhy()) return event.stopPropagation(), bar.askWhy(); // which takes this key
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    // Undo is for what has just gone, so it alone need not wait.
    const isForTheLast = isUndo || (key.toLowerCase() === "u" && !desk.isKeyRefused);
    if (!desk.hasSeen(event.timeStamp) && !isForTheLast) return endWord(false), desk.refuseKey();
    if (key.length === 1 && !isUndo) return onCharacter(key);
    const isWord = key === "Escape" && waiting;
    endWord(!isWord);
    if (isUndo) desk.undo();
    else if (key === "Enter") desk.item && (line.isOpen() ? line.reword() : desk.decide("accept"));
    else if (desk.item && !isWord) bar.asksWhy() ? bar.dropWhy() : desk.focus(null);
  }

  // Only Tab makes Enter a button's. A dialog that closes hands the focus back to the button that opened it.
  function onFocus(event) {
    const target = event.composedPath()[0];
    tabbedTo = lastKey === "Tab" ? target : null;
    if (lastKey === "Escape" && target.matches?.("button")) target.blur();
  }

  return { onKey, onFocus, onPointer: () => (lastKey = ""), drop: () => endWord(false), isInWord: () => Boolean(typed), waiting: () => waiting };
}

// In a field, Enter and Escape only leave it.
function onFieldKey(event) {
  if (!event.target.matches("input, textarea, select")) return;
  // Outside the shadow root Streamlit cannot see that this is typing, and would take R for a rerun.
  event.stopPropagation();
  if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && !event.target.matches("select")))) return;
  event.preventDefault();
  event.target.blur();
}
