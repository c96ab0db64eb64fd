// The dependency graph. A slot stands one column to the right of the last slot that it needs.
function graph(slots, order, isFilled, active) {
  const [height, across, down] = [30, 30, 9];
  const table = { name: "table", index: 5, depth: 0, needs: [], width: 52 };
  const byName = Object.fromEntries(slots.map((slot, index) => [slot.name, { ...slot, index }]));
  const layers = [[table]];
  for (const node of order.map((name) => byName[name])) {
    const needs = node.depends_on.filter((name) => name in byName).map((name) => byName[name]);
    node.needs = needs.length ? needs : [table];
    node.depth = Math.max(...node.needs.map((needed) => needed.depth)) + 1;
    node.label = (node.text ?? "failed").length > 18 ? `${node.text.slice(0, 17)}…` : (node.text ?? "failed");
    node.width = 58 + 7 * node.label.length;
    (layers[node.depth] ??= []).push(node);
  }
  const tallest = Math.max(...layers.map((layer) => layer.length));
  const skips = Object.values(byName).some((node) => node.needs.some((needed) => node.depth - needed.depth > 1));
  const top = skips ? 16 : 2;
  let left = 2;
  for (const layer of layers) {
    const width = Math.max(...layer.map((node) => node.width));
    layer.forEach((node, place) => Object.assign(node, { width, x: left, y: top + (place + (tallest - layer.length) / 2) * (height + down) }));
    left += width + across;
  }

  const edge = (from, to) => {
    const [x1, y1, x2, y2] = [from.x + from.width, from.y + height / 2, to.x - 2, to.y + height / 2];
    const arch = to.depth - from.depth > 1 ? 38 : 0;
    const curve = `M${x1},${y1} C${x1 + 14},${y1 - arch} ${x2 - 20},${y2 - arch} ${x2 - 6},${y2}`;
    return el("g", { class: `edge ${colour(from.index)}` }, el("path", { d: curve }), el("path", { class: "head", d: `M${x2},${y2} l-7,-4 v8 z` }));
  };
  const box = (node) => {
    const { width } = node;
    const label = node === table ? "" : isFilled(node.name) ? node.label : "?";
    return el(
      "g",
      { class: `node ${colour(node.index)} ${node.name === active ? "active" : ""}`, transform: `translate(${node.x},${node.y})` },
      el("rect", { width, height, rx: 7 }),
      el("text", { class: "name", x: 8, y: 19 }, node.name),
      el("text", { x: width - 8, y: 19.5, "text-anchor": "end" }, label),
    );
  };
  const nodes = layers.flat();
  const size = [left - across + 2, top + tallest * (height + down) - down + 2];
  return el(
    "svg",
    { class: "graph", viewBox: `0 0 ${size.join(" ")}`, width: size[0], role: "img", "aria-label": "Dependency graph" },
    nodes.flatMap((node) => node.needs.map((needed) => edge(needed, node))),
    nodes.map(box),
  );
}
