import {empty, html, note} from 'dom.js';

function bar(share, colour) {
  if (share === null) return html('td', {class: 'faint'}, '–');
  const style = `width: calc(1px + ${share} * (100% - 48px)); background: var(--${colour})`;
  return html('td', {}, html('i', {style}), `${Math.round(100 * share)}%`);
}

export function importance({sweep}) {
  const {metric, time, parameters, notes} = sweep.importance;
  if (parameters.every((row) => row.metric_share === null && row.time_share === null)) return notes.map(empty);
  return [
    html('div', {style: 'max-height: 300px; overflow-y: auto', 'data-keep': 'shares'}, html('table', {class: 'shares'},
      html('thead', {}, html('tr', {}, ['parameter', `for ${metric || 'a metric'}`, `for ${time}`].map((text) => html('th', {}, text)))),
      html('tbody', {}, parameters.map((row) => html('tr', {}, html('th', {scope: 'row', title: row.parameter}, row.parameter),
        bar(row.metric_share, 'series-1'), bar(row.time_share, 'series-4')))))),
    note(notes.join(' '), ' This is over the whole sweep, whatever the filters and the chosen metric.'),
  ];
}
