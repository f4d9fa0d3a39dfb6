// Builds and updates the page. A string only ever becomes a text node, never markup.

const SVG_TAGS = new Set(["svg", "path"]);
const HANDLERS = ["onclick", "oninput", "onsubmit", "onkeydown", "onpointermove", "onpointerleave", "onblur"];

/** An element, from "tag.class.class", its attributes and handlers if it has any, and its children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Makes the parent's children like these, in place, so that focus, selection and typing survive. */
export function render(parent, ...children) {
  const focused = document.activeElement;
  const wanted = document.createDocumentFragment();
  wanted.append(...present(children));
  patchChildren(parent, wanted);
  // A row that moved has lost the focus.
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}

/** Nodes with the same identity stand for the same thing: they have one key, or one kind and rank. */
function byIdentity(parent) {
  const ranks = new Map();
  return new Map([...parent.childNodes].map((node) => {
    const kind = `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0] ?? ""}`;
    ranks.set(kind, (ranks.get(kind) ?? 0) + 1);
    return [`${ranks.get(kind)} ${kind}`, node];
  }));
}

function patchChildren(parent, model) {
  const existing = byIdentity(parent);
  const wanted = byIdentity(model);
  for (const [identity, node] of existing) {
    if (!wanted.has(identity)) node.remove();
  }
  let place = parent.firstChild;
  for (const [identity, fresh] of wanted) {
    const node = existing.get(identity) ?? fresh;
    if (node !== fresh) patch(node, fresh);
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function patch(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    // The reader opens a <details>, and it stays open.
    if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of HANDLERS) node[name] = model[name];
  patchChildren(node, model);
}
