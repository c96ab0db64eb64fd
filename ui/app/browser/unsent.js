// Streamlit sends a box's text only when the person leaves the box. Until then it waits here, for this tab alone.
const WAITING = "unsent-typing";
const BOXES = "[data-testid=stTextInput] input, [data-testid=stTextArea] textarea, [data-testid=stNumberInput] input";
// Only boxes that the app keeps. A password's is none of them.
const KEPT = /\bst-key-(?:kept|field|programme)-\S+/;

const keyOf = (box) => box.matches?.(BOXES) && box.closest(".stElementContainer")?.className.match(KEPT)?.[0];

function waiting(typed) {
  try {
    if (typed === undefined) return JSON.parse(sessionStorage.getItem(WAITING));
    if (typed) sessionStorage.setItem(WAITING, JSON.stringify(typed));
    else sessionStorage.removeItem(WAITING);
  } catch {} // storage may be forbidden or full
}

// Types it again, unless the box has been given another text since.
function retype(person) {
  const typed = waiting();
  if (!typed) return;
  if (typed.person !== person) return waiting(null);
  const box = document.getElementsByClassName(typed.key)[0]?.querySelector("input, textarea");
  if (!box || box === document.activeElement || !document.querySelector("[data-test-script-state=notRunning]")) return;
  waiting(null);
  if (box.value !== typed.before || box.disabled) return;
  box.dispatchEvent(new FocusEvent("focusin", { bubbles: true }));
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set.call(box, typed.text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
  setTimeout(() => box.dispatchEvent(new FocusEvent("focusout", { bubbles: true })), 50);
}

// Enter in a kept form presses its first button, after the box has sent its text.
function submit(box) {
  const form = box.closest("[class*=st-key-form-]");
  setTimeout(() => form?.querySelector("[data-testid=stButton] button")?.click(), 50);
}

export default function ({ data: { cookie, tab, seconds, person }, parentElement }) {
  // Streamlit calls a component again for new data, but cleans up only after the last call.
  parentElement.listening?.abort();
  const listening = (parentElement.listening = new AbortController());
  const on = (type, listener) => window.addEventListener(type, listener, { capture: true, signal: listening.signal });
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const name = (value, age) => (document.cookie = `${cookie}=${value}; Max-Age=${age}; Path=/; SameSite=Strict${secure}`);
  if (window.unsentTab !== tab) name("", 0);
  window.unsentTab = tab;
  on("pagehide", () => name(tab, seconds));

  let before = "";
  on("focusin", ({ target }) => keyOf(target) && (before = target.value));
  on("input", ({ target }) => keyOf(target) && waiting({ person, key: keyOf(target), before, text: target.value }));
  on("focusout", ({ target }) => {
    // A box that goes with its page has sent nothing.
    setTimeout(() => target.isConnected && keyOf(target) === waiting()?.key && waiting(null));
  });
  on("keydown", ({ target, key, ctrlKey, metaKey, isComposing, repeat }) => {
    const isLine = target.tagName === "INPUT";
    if (key !== "Enter" || isComposing || !keyOf(target) || !(isLine || ctrlKey || metaKey)) return;
    waiting(null);
    before = undefined;
    if (isLine && !repeat) submit(target);
  });
  on("beforeinput", ({ target }) => keyOf(target) && (before ??= target.value));

  const watching = setInterval(() => retype(person), 250);
  listening.signal.onabort = () => clearInterval(watching);
  return () => listening.abort();
}
