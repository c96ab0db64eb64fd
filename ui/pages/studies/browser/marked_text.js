export default function ({ data, parentElement }) {
  const make = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className, dir: tag === "p" ? "auto" : "" });
    node.append(...children);
    return node;
  };
  const piece = ([words, share]) => (share ? Object.assign(make("mark", "", words), { style: `--share: ${share}` }) : words);
  const texts = data.map(({ pieces, notes }) => make("div", "text", make("p", "", ...pieces.map(piece)), make("p", "notes", notes)));
  const root = parentElement.querySelector(".marked-texts") ?? parentElement.appendChild(make("div", "marked-texts"));
  root.tabIndex = 0;
  root.replaceChildren(...texts);
}
