// The trials that the user has ticked, side by side. Filters do not affect them.

import {Chart} from 'chart.js';
import {colour, lineStyle} from 'colours.js';
import {CurveAxes, drawCurveOptions} from 'curve_options.js';
import {finite, logScaleNote} from 'curves.js';
import {byId, empty, html, lineKey, note, scrolling} from 'dom.js';
import {sweepCommand, trialLink} from 'trial_parts.js';
import {update, view} from 'view.js';

export function tickBox(trial, place) {
  const others = () => view.compared.filter((number) => number !== trial.number);
  return html('input', {
    type: 'checkbox',
    checked: view.compared.includes(trial.number) && '',
    'aria-label': `Compare trial ${trial.number}`,
    'data-keep': `${place} tick ${trial.number}`,
    change: ({target}) => update({compared: target.checked ? [...others(), trial.number] : others()}),
  });
}

function comparedCurves(selection, trials, width) {
  const metric = selection.metric.axis ? selection.metric : selection.sweep.metrics[0];
  const axes = metric && new CurveAxes(selection.sweep, metric, trials);
  const curves = trials.map((trial) => (axes ? axes.pointsOf(trial) : []));
  const values = curves.flatMap(finite).map(([, value]) => value);
  const chart = values.length > 0 && new Chart(width, {
    height: 300, description: `${metric.name} by ${axes.chosen}, for the compared trials`, ...axes.chartAxes(curves, values),
  });
  drawCurveOptions(byId('compare-options'), axes, chart);
  if (!chart) return empty(`None of these trials has a curve${metric ? ` of ${metric.name}` : ''}.`);
  curves.forEach((points, index) => {
    const {stroke, dashes} = lineStyle(index);
    chart.addLine(points, stroke, d3.curveLinear, {'stroke-dasharray': dashes});
    chart.addCurveTargets(trials[index], points);
    for (const last of finite(points).slice(-1)) chart.addMarker(last, stroke);
  });
  const hovered = chart.addLine([], colour('text'));
  chart.enableHover((trial) => selection.describe(trial), (trial) => hovered.setAttribute('d', (trial && chart.path(axes.pointsOf(trial))) || ''));
  const remark = (trial, index) => (finite(curves[index]).length === 0 ? ' (no curve)' : trial.state !== 'completed' && ` (${trial.state})`);
  return [
    chart.node,
    html('div', {class: 'legend'}, trials.map((trial, index) => html('span', {}, lineKey(lineStyle(index)), trialLink(trial.number, 'legend'),
      remark(trial, index)))),
    logScaleNote(chart, values),
    trials.some(({curves: all}) => (all[metric.series] || [])[2]) && note('Thinned: long curves keep only their ends, highs and lows.'),
  ];
}

function differences({sweep}, trials) {
  const rowOf = (column) => [column.name, trials.map(column.text)];
  const differs = ([, cells]) => new Set(cells).size > 1;
  const hasValue = (column) => trials.some((trial) => column.of(trial) !== null);
  const codes = trials.map(({code}) => new Map(Object.entries(sweep.shared[code])));
  const isRecorded = codes.map((code) => [...code.keys()].some((name) => name !== 'git commit'));
  const files = [...new Set(codes.flatMap((code) => [...code.keys()]))];
  const {state, error, note: userNote, epochs, seconds, epochTime, memory, cause} = sweep.fixed;
  const groups = [
    ['Settings that differ', sweep.parameters.map(rowOf).filter(differs)],
    ['Code that differs', isRecorded.includes(false) ? [['files', isRecorded.map((isKnown) => (isKnown ? 'recorded' : 'not recorded'))]]
      : files.map((file) => [file, codes.map((code) => code.get(file) || '–')]).filter(differs)],
    ['Results', [state, error, userNote, ...sweep.metrics, epochs, seconds, epochTime, memory, cause].filter(hasValue).map(rowOf)],
  ];
  const cell = (text) => html('td', {class: text.length > 25 && 'prose'}, text);
  return scrolling('differences', html('table', {class: 'rows differences'},
    html('thead', {}, html('tr', {}, html('td'), trials.map((trial, index) => html('th', {scope: 'col'},
      tickBox(trial, 'compared'), lineKey(lineStyle(index)), trialLink(trial.number, 'compared', trial.number))))),
    groups.map(([title, rows]) => html('tbody', {},
      html('tr', {}, html('th', {class: 'group', colspan: trials.length + 1}, title, rows.length === 0 && ': none')),
      rows.map(([name, cells]) => html('tr', {}, html('th', {scope: 'row'}, name), cells.map(cell)))))));
}

export function comparison(selection) {
  const {sweep} = selection;
  const trials = view.compared.map((number) => sweep.byNumber.get(number)).filter(Boolean);
  const host = byId('compare');
  host.parentNode.hidden = trials.length === 0;
  if (trials.length === 0) return [];
  const isWide = host.clientWidth >= 900 && trials.length <= 3;
  return [
    html('div', {class: isWide && 'side-by-side'},
      html('div', {}, comparedCurves(selection, trials, isWide ? host.clientWidth / 2 - 12 : host.clientWidth)), differences(selection, trials)),
    trials.length === 1 ? note('Tick another trial to compare this one with.')
      : note(sweepCommand(`compare ${trials.map(({number}) => number).join(' ')}`, sweep), ' gives this as a table or a figure.'),
  ];
}
