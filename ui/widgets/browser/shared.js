// Every string reaches the page as a text node, never as markup.
function el(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "g", "path", "rect", "text"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

const colour = (index) => `c${index % 6}`;

// The component's one root element, which outlives reruns.
function rootOf(parent, className) {
  return parent.querySelector(`.${className}`) ?? parent.appendChild(el("div", { class: className }));
}

// Streamlit calls a component again for new data, but cleans up only after the last call.
function listenAnew(root) {
  root.listening?.abort();
  return (root.listening = new AbortController());
}

// A slot shows its value if `isFilled` says so, and its name otherwise.
function sentence(pieces, isFilled = () => true, active = null) {
  return pieces.map((piece) => {
    if (!piece.slot) return piece.text;
    const filled = isFilled(piece.slot) && piece.value != null;
    const classes = `slot ${colour(piece.colour)} ${filled ? "" : "open"} ${piece.slot === active ? "active" : ""}`;
    return el("span", { class: classes }, filled ? piece.value : piece.text);
  });
}

const badge = ({ name, label, meaning }) => el("span", { class: `badge ${name}`, title: meaning }, label);

// The list tells the stepper which tab to open. They are separate components, so it goes through the document.
const SHOW_VIEW = "sortie-show-view";
