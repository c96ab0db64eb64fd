export default function ({ data, parentElement, setTriggerValue }) {
  rootOf(parentElement, "tally").textContent = data.tally;
  const root = rootOf(parentElement, "sentences");
  const focused = [...root.children].findIndex((row) => row.contains(parentElement.activeElement));

  function finding(row, at) {
    const remark = [row.reading && `${row.badge.name === "estimate" ? "Guessed to mean" : "Read as"}: ${row.reading}.`, row.reason].filter(Boolean).join(" ");
    const pick = el(
      "button",
      { class: "pick", "aria-pressed": String(row.chosen), onclick: () => setTriggerValue("picked", at) },
      el("span", { class: "words" }, el("span", { class: "said" }, row.sentence), el("small", {}, remark)),
      el("span", { class: "badges" }, badge(row.badge)),
    );
    const label = row.corrections.length > 1 ? "Use the right values" : "Use the right value";
    const use = row.rewritten && el("button", { class: "action", title: row.rewritten, onclick: () => setTriggerValue("fixed", row.sentence) }, label);
    return el("div", { class: "finding" }, pick, row.corrections.length > 0 && el("div", { class: "fix" }, el("span", {}, row.corrections.join(" ")), use));
  }
  root.replaceChildren(...data.rows.map(finding));
  root.children[focused]?.firstChild.focus({ preventScroll: true });
}
