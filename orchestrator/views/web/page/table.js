import {compare} from 'column.js';
import {tickBox} from 'compare.js';
import {empty, html, scrolling, stateKey} from 'dom.js';
import {count} from 'format.js';
import {trialLink} from 'trial_parts.js';
import {change, isPlainClick, update, view} from 'view.js';

const ROWS = 20;
const MAX_OTHER_METRICS = 8;

function sorted(trials, column, isDescending, selection) {
  // As in `sweep top`, a value from a trial that did not finish comes after those that did.
  const candidates = new Set(view.sort ? [] : selection.candidates);
  const keyed = trials.map((trial) => ({trial, value: column.of(trial), isUnranked: !candidates.has(trial)}));
  keyed.sort((a, b) => a.isUnranked - b.isUnranked || (a.value === null) - (b.value === null) ||
    (isDescending ? -1 : 1) * (column.isNumeric ? a.value - b.value : compare(a.value, b.value)));
  return keyed.map(({trial}) => trial);
}

function cell(trial, column, {number, state, seconds, cause}) {
  const text = column.text(trial);
  if (column === number) return html('td', {class: 'first'}, html('label', {}, tickBox(trial, 'row')), trialLink(trial.number, 'row', text));
  if (column === state) {
    return html('td', {}, stateKey(trial.state), text, trial.infeasible && ', infeasible', !trial.current && ', outdated');
  }
  if (column === cause && column.of(trial)) return html('td', {class: 'alarm'}, text);
  return html('td', {
    class: column.isNumeric && 'number', 'data-tip': text.length > 25 && text,
    'data-time-of': column === seconds && trial.state === 'running' && trial.number,
  }, text);
}

function pager(page, total) {
  const pageButton = (label, to) => {
    const exists = to >= 0 && to * ROWS < total;
    return html('button', {'aria-disabled': String(!exists), 'data-keep': label, click: () => exists && change({page: to})}, label);
  };
  const span = `${count(page * ROWS + 1)} to ${count(Math.min(total, (page + 1) * ROWS))} of ${count(total)}`;
  return total > ROWS && html('div', {class: 'pager'}, html('span', {class: 'faint'}, span),
    pageButton('Previous', page - 1), pageButton('Next', page + 1));
}

export function trialTable(selection) {
  const {sweep, metric, trials} = selection;
  if (trials.length === 0) return empty('No trial passes these filters. Text filters look like name>=2, name=a,b or a bare word.');
  const {number, state, epochs, bestEpoch, bestStep, seconds, epochTime, memory, cause, error, note} = sweep.fixed;
  const columns = [...new Set([number, ...(trials.every((trial) => trial.error) ? [error] : []), metric, ...sweep.parameters, state, error, note,
    ...sweep.metrics.slice(0, MAX_OTHER_METRICS), epochs, bestEpoch, bestStep, seconds, epochTime, memory, cause])]
    .filter((column) => !column.isEmpty);
  const by = (view.sort && sweep.column(view.sort.key)) || metric;
  const isDescending = view.sort ? view.sort.isDescending : metric.goal === 'maximize';
  const page = Math.min(view.page, Math.ceil(trials.length / ROWS) - 1);

  const header = (column) => html('th', {
    class: column.isNumeric && column !== number && 'number', title: column.name,
    'aria-sort': column === by && (isDescending ? 'descending' : 'ascending'),
  }, html('button', {
    'data-keep': `sort ${column.key}`,
    click: () => change({sort: {key: column.key, isDescending: column === by ? !isDescending : column.goal === 'maximize'}}),
  }, column.name));
  const row = (trial) => html('tr', {
    click: (event) => {
      if (isPlainClick(event) && !event.target.closest('a, label') && window.getSelection().isCollapsed) update({trial: trial.number});
    },
  }, columns.map((column) => cell(trial, column, sweep.fixed)));
  return [
    scrolling('table', html('table', {class: 'rows'},
      html('thead', {}, html('tr', {}, columns.map(header))),
      html('tbody', {}, sorted(trials, by, isDescending, selection).slice(page * ROWS, (page + 1) * ROWS).map(row)))),
    pager(page, trials.length),
  ];
}
