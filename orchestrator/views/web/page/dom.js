// DOM helpers. Text from users reaches the page only through these, as text nodes and attribute values, so it
// cannot inject markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  setChildren(node, children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(d3.namespaces.svg, tag), attributes, children);
}

// Replaces a node's children. Lists are flattened, and `false` and `null` are left out.
export function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const note = (...text) => html('p', {class: 'note'}, text);
export const empty = (text) => html('p', {class: 'empty'}, text);
export const stateKey = (state) => html('i', {class: `key ${state}`});
export const colourKey = (colour) => html('i', {class: 'key', style: `background: ${colour}`});
export const lineKey = ({stroke, dashes}) => svg('svg', {class: 'line-key', width: 22, height: 10},
  svg('path', {d: 'M0 5h22', stroke, 'stroke-width': 3, 'stroke-dasharray': dashes}));
export const isScrolledToEnd = (node) => node.scrollTop + node.clientHeight >= node.scrollHeight - 2;
export const scrolling = (name, content) => html('div', {class: 'scrolls', 'data-keep': name}, content);

// Replacing the options would close an open drop-down, so they are replaced only when they differ.
export function setOptions(select, options, chosen) {
  const signature = JSON.stringify(options);
  if (select.dataset.options !== signature) {
    select.dataset.options = signature;
    setChildren(select, options.map(([value, label]) => html('option', {value}, label)));
  }
  if (select.value !== chosen) select.value = chosen;
}

// Calls `redraw`, then restores the focus, scroll position and open state of each element with a `data-keep`
// name.
export function redrawKeepingState(redraw) {
  const kept = () => [...document.querySelectorAll('[data-keep]')];
  const before = new Map(kept().map((node) => [node.dataset.keep, {
    hasFocus: node === document.activeElement, isOpen: node.open, left: node.scrollLeft, top: node.scrollTop,
    isAtEnd: node.id === 'log' && isScrolledToEnd(node),
  }]));
  const {scrollX, scrollY} = window;
  redraw();
  for (const node of kept()) {
    const {hasFocus, isOpen, left, top, isAtEnd} = before.get(node.dataset.keep) || {};
    if (isOpen !== undefined) node.open = isOpen;
    if (left !== undefined) node.scrollTo(left, isAtEnd ? node.scrollHeight : top);
    if (hasFocus) node.focus({preventScroll: true});
  }
  if (window.scrollX !== scrollX || window.scrollY !== scrollY) window.scrollTo(scrollX, scrollY);
}
