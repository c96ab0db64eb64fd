const PROMISES = {
  computed: "Every highlighted name and number came from a programme that ran. The words around them are not checked.",
  failed: "A slot has no programme that runs.",
  saved: "Saved in the store.",
  edited: "Edited, and not yet saved.",
};

export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement, "sentences");
  const focused = [...root.children].indexOf(parentElement.activeElement);
  const badge = (name) => name && el("span", { class: `badge ${name}`, title: PROMISES[name] }, name);
  root.replaceChildren(
    ...data.map((row) =>
      el(
        "button",
        { "aria-pressed": String(row.chosen), onclick: () => setTriggerValue("picked", row.template) },
        el("span", { class: "words" }, sentence(row.pieces)),
        badge(row.mark),
        badge(row.status),
      ),
    ),
  );
  root.children[focused]?.focus();
}
