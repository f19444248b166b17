// Users' text reaches the page only through these, as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  put(node, children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(d3.namespaces.svg, tag), attributes, children);
}

// Replaces a node's children. Lists are flattened, and `false` and `null` are left out.
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const note = (...text) => html('p', {class: 'note'}, text);
export const empty = (text) => html('p', {class: 'empty'}, text);
export const stateKey = (state) => html('i', {class: `key ${state}`});
export const colourKey = (colour) => html('i', {class: 'key', style: `background: ${colour}`});
export const scrolling = (name, content) => html('div', {class: 'scrolls', 'data-keep': name}, content);

export function trialLink(number, place, text = `trial ${number}`) {
  return html('a', {href: `#trial=${number}`, 'data-keep': `${place} ${number}`}, text);
}

// An open list would close if its options were replaced, so they are only when they differ.
export function offer(select, options, chosen) {
  const signature = JSON.stringify(options);
  if (select.dataset.options !== signature) {
    select.dataset.options = signature;
    put(select, options.map(([value, label]) => html('option', {value}, label)));
  }
  if (select.value !== chosen) select.value = chosen;
}

// Redraws, and gives each element with a `data-keep` name the focus and scrolling that its forerunner had.
export function keepingPlace(redraw) {
  const kept = () => [...document.querySelectorAll('[data-keep]')];
  const before = new Map(kept().map((node) => [node.dataset.keep, {
    hasFocus: node === document.activeElement, isOpen: node.open, left: node.scrollLeft, top: node.scrollTop,
    isAtEnd: node.id === 'log' && node.scrollTop + node.clientHeight >= node.scrollHeight - 1,
  }]));
  const {scrollX, scrollY} = window;
  redraw();
  for (const node of kept()) {
    const {hasFocus, isOpen, left, top, isAtEnd} = before.get(node.dataset.keep) || {};
    if (isOpen !== undefined) node.open = isOpen;
    if (left !== undefined) node.scrollTo(left, isAtEnd ? node.scrollHeight : top);
    if (hasFocus) node.focus({preventScroll: true});
  }
  window.scrollTo(scrollX, scrollY);
}
