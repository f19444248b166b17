// The end of a trial's log. On the live page it grows, but holds still while the user has scrolled up.

import {byId, html, isScrolledToEnd} from 'dom.js';

let latest = {trial: null, text: null};  // from the server, which has more than the page's data

function fill(node, text) {
  node.classList.toggle('faint', !text);
  node.textContent = text || node.dataset.otherwise;
}

export function showLog(trial, text) {
  latest = {trial, text};
  const node = byId('log');
  if (!node || node.dataset.keep !== `log ${trial}` || !isScrolledToEnd(node)) return;
  fill(node, text);
  node.scrollTop = node.scrollHeight;
}

export function logOf(trial, sweep) {
  const text = latest.trial === trial.number ? latest.text : trial.log;
  const isUnfinished = ['running', 'queued'].includes(trial.state);
  const whyEmpty = isUnfinished ? 'It has printed nothing yet.' : text === '' ? 'It printed nothing.' : 'Its log could not be read.';
  const node = html('pre', {
    id: 'log', tabindex: 0, 'data-keep': `log ${trial.number}`, 'data-otherwise': sweep.hasLogs ? whyEmpty : 'This page was made without logs.',
  });
  const shown = byId('log');
  fill(node, shown && shown.dataset.keep === node.dataset.keep && !isScrolledToEnd(shown) ? shown.textContent : text);
  return node;
}
