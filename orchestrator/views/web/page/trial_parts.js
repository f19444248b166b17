// The parts that both the summary and the trial dialog show.

import {html, trialLink} from 'dom.js';

export function settingsOf(trial, sweep, constants = {}) {
  const varying = sweep.parameters.filter((column) => column.of(trial) !== null).map((column) => [column.name, column.text(trial)]);
  return html('div', {class: 'chips'}, [...varying, ...Object.entries(constants)].map(
    ([name, value]) => html('div', {class: 'chip'}, html('span', {}, name), ' ', html('b', {}, value))));
}

export function commandOf(trial, place) {
  if (!trial.command) return null;
  // A line would otherwise break after a flag's dashes.
  const words = trial.command.split(/( +)/).map((word) => (word.startsWith('-') ? html('span', {}, word) : word));
  const text = html('pre', {tabindex: 0, 'data-keep': `${place} command`}, words);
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

export const rerunCommand = (trial, sweep) => html('code', {}, `sweep rerun ${trial.number} --sweep ${sweep.sweepWord}`);

const withCode = (text) => text.split('`').map((part, index) => index % 2 ? html('code', {}, part) : part);

export function findingDetails(finding, place, isOpen = false) {
  const name = `${place} ${finding.trial} ${finding.kind} ${finding.epoch}`;
  return html('details', {'data-keep': name, open: isOpen && ''},
    html('summary', {'data-keep': `${name} summary`}, finding.summary, ' ', html('span', {class: 'alarm'}, finding.cause)),
    html('p', {}, withCode(finding.evidence)),
    finding.where_summary && html('p', {class: 'where'}, withCode(finding.where_summary)),
    html('p', {}, withCode(finding.advice), ' ', !isOpen && trialLink(finding.trials[0], name, `Open trial ${finding.trials[0]}`)));
}
