import {empty, html, note} from 'dom.js';
import {sweepCommand} from 'trial_parts.js';

function bar(share, colour) {
  const style = `width: calc(1px + ${share} * (100% - 4em)); background: var(--${colour})`;
  return html('td', {}, html('i', {style}), `${Math.round(100 * share)}%`);
}

export function importance(selection) {
  if (!selection.importance) {
    const name = `'${selection.metric.name.replace(/'/g, '\'\\\'\'')}'`;
    return html('p', {class: 'empty'}, 'The page has estimates for the first few metrics. For this one, run ',
      sweepCommand(`importance --by ${name}`, selection.sweep));
  }
  const {metric, time, parameters, notes} = selection.importance;
  const columns = [...(metric ? [[metric, 'metric_share', 'series-1']] : []), [time, 'time_share', 'series-4']]
    .filter(([, share]) => parameters.some((row) => row[share] !== null));
  if (columns.length === 0) return notes.map(empty);
  return [
    html('div', {style: 'max-height: 300px; overflow-y: auto', 'data-keep': 'shares'}, html('table', {class: 'shares'},
      html('thead', {}, html('tr', {}, ['parameter', ...columns.map(([name]) => `for ${name}`)].map((text) => html('th', {}, text)))),
      html('tbody', {}, parameters.map((row) => html('tr', {}, html('th', {scope: 'row', title: row.parameter}, row.parameter),
        columns.map(([, share, colour]) => bar(row[share], colour))))))),
    note(notes.join(' '), ' This is over the whole sweep, whatever the filters.'),
  ];
}
