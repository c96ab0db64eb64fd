export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "sentences");
  const focused = [...root.children].indexOf(parentElement.activeElement);
  const pick = (row, event) => {
    document.dispatchEvent(new CustomEvent(SHOW_VIEW, { detail: event.target.matches(".badge:last-child") ? "Claim" : "Slots" }));
    setTriggerValue("picked", row.template);
  };
  root.replaceChildren(
    ...data.map((row) =>
      el(
        "button",
        { class: "pick", "aria-pressed": String(row.chosen), onclick: (event) => pick(row, event) },
        el("span", { class: "words" }, sentence(row.pieces)),
        el("span", { class: "badges" }, row.badges.map(badge)),
      ),
    ),
  );
  root.children[focused]?.focus();
}
