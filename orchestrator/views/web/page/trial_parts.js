// The parts of a trial that several cards and the trial dialog show.

import {html} from 'dom.js';
import {addressWithTrial, isPlainClick, update} from 'view.js';

const SOURCES = {line: 'from @sweep lines', output: 'read from printed text', file: 'read from a metric file'};

// `place` says where on the page the link is, to make its `data-keep` name unique.
export function trialLink(number, place, text = `trial ${number}`) {
  const click = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    update({trial: number});
  };
  return html('a', {href: addressWithTrial(number), 'data-keep': `${place} ${number}`, click}, text);
}

// Where these trials' values of a metric came from; empty if that was not recorded.
export function describeSources(trials, metric, sweep) {
  const lists = [...new Set(trials.map(({sources}) => sources))].map((index) => new Map(Object.entries(sweep.shared[index] || {})));
  const names = new Set(lists.map((list) => list.get(metric) || list.get(metric.replace(/\.(min|max)$/, ''))).filter(Boolean));
  return [...names].map((name) => SOURCES[name] || `from ${name}`).join(', or ');
}

export function settingsOf(trial, sweep, constants = {}) {
  const varying = sweep.parameters.filter((column) => column.of(trial) !== null).map((column) => [column.name, column.text(trial)]);
  return html('div', {class: 'chips'}, [...varying, ...Object.entries(constants)].map(
    ([name, value]) => html('div', {class: 'chip'}, html('span', {}, name), ' ', html('b', {}, value))));
}

// A line would otherwise break after a flag's dashes.
const wordsOf = (command) => command.split(/( +)/).map((word) => (word.startsWith('-') ? html('span', {class: 'flag'}, word) : word));

export function commandOf(trial, place) {
  if (!trial.command) return null;
  const text = html('pre', {tabindex: 0, 'data-keep': `${place} command`}, wordsOf(trial.command));
  const copy = async ({target}) => {
    try {
      await navigator.clipboard.writeText(trial.command);
      target.textContent = 'Copied';
    } catch (error) {
      window.getSelection().selectAllChildren(text);
      target.textContent = 'Press Ctrl-C';
    }
  };
  return html('div', {class: 'command'}, text, html('button', {'data-keep': `${place} copy`, click: copy}, 'Copy'));
}

// It names the database, so that it works from any folder.
export const sweepCommand = (words, sweep) => html('code', {}, wordsOf(`sweep ${words} ${sweep.commandOptions}`));

export function findingDetails(finding, sweep, place, isOpen = false) {
  const code = (text) => (/^sweep (doctor|profile) /.test(text) ? sweepCommand(text.slice('sweep '.length), sweep) : html('code', {}, text));
  const withCode = (text) => text.split('`').map((part, index) => (index % 2 ? code(part) : part));
  const name = `${place} ${finding.trial} ${finding.kind} ${finding.epoch}`;
  return html('details', {'data-keep': name, open: isOpen && ''},
    html('summary', {'data-keep': `${name} summary`}, finding.summary, ' ', html('span', {class: 'alarm'}, finding.cause)),
    html('p', {}, withCode(finding.evidence)),
    finding.where_summary && html('p', {class: 'where'}, withCode(finding.where_summary)),
    html('p', {}, withCode(finding.advice), ' ', !isOpen && trialLink(finding.trials[0], name, `Open trial ${finding.trials[0]}`)));
}
