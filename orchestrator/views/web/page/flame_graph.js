// A differential flame graph. A frame's width is its time in a slow epoch, and the coloured part of that is
// what it has gained on a normal one.

import {html, note, setChildren} from 'dom.js';
import {duration} from 'format.js';
import {sweepCommand} from 'trial_parts.js';

// By trial, the path to the frame that was clicked, so that the live page keeps it when it redraws.
const zooms = new Map();

const unpack = ([label, normal, slow, isUsers, children]) => ({label, normal, slow, isUsers, children: children.map(unpack)});

function frameOf(node, path, share, zoomTo) {
  const gained = Math.max(0, 1 - node.normal / node.slow);
  const text = `${node.label}: ${duration(node.normal)} to ${duration(node.slow)}`;
  const button = html('button', {
    class: node.isUsers ? 'own' : null,
    style: `--gained: ${(100 * gained).toFixed(1)}%`,
    title: text,
    'data-keep': `flame ${path.join(' ')}`,
    click: () => zoomTo(path),
  }, text);
  const children = node.children.map((child, index) => frameOf(child, [...path, index], child.slow / node.slow, zoomTo));
  return html('div', {style: `width: ${(100 * share).toFixed(2)}%`}, button, html('div', {class: 'callees'}, children));
}

export function flameGraphOf(trial, sweep) {
  const graph = sweep.flameGraphs[trial.number];
  if (!graph) return null;
  const host = html('div', {class: 'flame'});
  const zoomTo = (path) => {
    zooms.set(trial.number, path);
    // The frames above the chosen one keep only the child that leads to it.
    const root = unpack(graph.root);
    let node = root;
    for (const index of path) {
      if (!node.children[index]) break;
      node.chosen = index;
      node = node.children[index];
    }
    const draw = (each, at) => {
      if (each.chosen === undefined) return frameOf(each, at, 1, zoomTo);
      const caller = frameOf({...each, children: []}, at, 1, zoomTo);
      setChildren(caller.lastChild, draw(each.children[each.chosen], [...at, each.chosen]));
      return caller;
    };
    const hadFocus = host.contains(document.activeElement);
    setChildren(host, draw(root, []));
    if (hadFocus) host.querySelector(`[data-keep="flame ${path.join(' ')}"]`).focus({preventScroll: true});
  };
  zoomTo(zooms.get(trial.number) || []);
  return [
    html('h3', {}, 'Where the time went'),
    host,
    note(`Compared: ${graph.compared}. Each bar is a call from the one above it, as wide as its time in a slow ${graph.unit}. `,
      'The orange part is what it gained. Your own code is in bold. Click a bar to widen it. ',
      sweepCommand(`profile ${trial.number}`, sweep), ' has the figures.'),
  ];
}
