// The outcome of `sweep replicate`: each leader's mean on new seeds, with its 95% interval.

import {html, note, scrolling} from 'dom.js';
import {figure} from 'format.js';
import {trialLink} from 'trial_parts.js';

export function replicationCard(sweep) {
  const {summary, rows, metric, warnings} = sweep.status.replication;
  const place = d3.scaleLinear().domain(d3.extent(rows.flatMap(({low, mean, high}) => [low, mean, high]))).range([2, 98]);
  const interval = ({low, mean, high, verdict}) => mean !== null && html('div', {class: `interval ${verdict}`},
    low !== null && html('i', {style: `left: ${place(low)}%; width: ${place(high) - place(low)}%`}), html('b', {style: `left: ${place(mean)}%`}));
  const row = (each) => html('tr', {},
    html('td', {}, sweep.byNumber.has(each.trial) ? trialLink(each.trial, 'replicated') : `trial ${each.trial}`), html('td', {}, each.verdict),
    html('td', {class: 'number'}, figure(each.mean)), html('td', {class: 'number'}, `${figure(each.low, 4)} to ${figure(each.high, 4)}`),
    html('td', {class: 'wide'}, interval(each)), html('td', {class: 'number'}, figure(each.in_sweep)),
    html('td', {class: 'number'}, String(each.runs), each.failed > 0 && `, and ${each.failed} failed`));
  const [best] = sweep.leaders;
  return [
    html('p', {}, summary),
    best && !rows.some(({trial}) => best.trials.includes(trial)) &&
      html('p', {class: 'alarm'}, `Trial ${best.trials[0]}, which leads now, was not among these.`),
    scrolling('replicates', html('table', {class: 'rows'},
      html('thead', {}, html('tr', {}, ['leader', 'verdict', `mean ${metric}`, '95% interval', '', 'in the sweep', 'runs']
        .map((title, index) => html('th', {class: index > 1 && 'number'}, title)))),
      html('tbody', {}, rows.map(row)))),
    warnings.map((warning) => note(html('span', {class: 'alarm'}, warning))),
  ];
}
