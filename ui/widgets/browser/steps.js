// What a step shows, of a slot's programme or of a claim.
const percent = (share) => (share > 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const section = (label, ...content) => el("section", {}, el("h4", {}, label), content.flat());

// The programme, with the operator of this step marked.
function code(source, step, index) {
  const part = source.trace[step]?.programme;
  const at = part ? source.programme.indexOf(part) : -1;
  const text = at < 0 ? [source.programme] : [source.programme.slice(0, at), el("mark", {}, part), source.programme.slice(at + part.length)];
  return el("code", { class: colour(index) }, text);
}

function trace(source, step, index) {
  const { reading, result, notes } = source.trace[step];
  return section(
    `Trace: operator ${step + 1} of ${source.trace.length}`,
    el("p", { class: "trace" }, reading, " → ", el("span", { class: `slot ${colour(index)}` }, result)),
    notes.map((note) => el("p", { class: "quiet" }, note)),
  );
}

const stepMarks = (step, index) => (step ? ["read", "kept"].flatMap((kind) => step[kind].map((list) => ({ list, kind, index }))) : []);

// The smallest sets go last, so that they show.
const layered = (marks) => marks.sort((a, b) => (a.kind === "kept") - (b.kind === "kept") || b.list.count - a.list.count);
