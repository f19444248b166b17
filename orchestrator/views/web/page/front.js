// The trade-off between a sweep's objectives. The engine works out the front, so it is that of `sweep top`.

import {Chart} from 'chart.js';
import {colour, seriesColour} from 'colours.js';
import {empty, html, note, scrolling} from 'dom.js';
import {count, countOf, duration, figure, mebibytes} from 'format.js';
import {sweepCommand, trialLink} from 'trial_parts.js';

const MAX_ROWS = 50;
const MAX_PARAMETERS = 6;

function formatOf(name) {
  if (name === 'peak_rss_bytes') return (bytes) => mebibytes(bytes / 2 ** 20);
  return name === 'seconds' ? duration : (value) => figure(value);
}

function frontChart(sweep, width, [x, y]) {
  const {objectives, front} = sweep.status;
  const axis = (index) => ({
    values: sweep.tradeOffs.map(({figures}) => figures[index]), label: objectives[index].name, format: formatOf(objectives[index].name),
  });
  const chart = new Chart(width, {
    description: `${objectives[y].name} against ${objectives[x].name}, with the Pareto front`, x: axis(x), y: axis(y),
  });
  const pointOf = ({figures}) => [figures[x], figures[y]];
  const onFront = new Set(front.map(({trial}) => trial));
  const byTrial = new Map(sweep.tradeOffs.map((point) => [point.trial, point]));
  const trials = sweep.tradeOffs.map(({trial}) => sweep.byNumber.get(trial));
  chart.addDots(trials, ({number}) => pointOf(byTrial.get(number)), colour('muted'));
  const marked = sweep.tradeOffs.filter(({trial}) => onFront.has(trial)).map(pointOf);
  // With more objectives, the front is no line in any two of them.
  if (objectives.length === 2) chart.addLine(marked, seriesColour(2), d3.curveStepBefore);
  for (const point of marked) chart.addMarker(point, seriesColour(2));
  chart.enableHover(({number}) => [`Trial ${number}${onFront.has(number) ? ', on the front' : ''}`,
    ...objectives.map(({name}, index) => `${name} ${formatOf(name)(byTrial.get(number).figures[index])}`)].join('\n'));
  return chart.node;
}

function frontTable(sweep) {
  const {objectives, front} = sweep.status;
  const parameters = sweep.parameters.slice(0, MAX_PARAMETERS);
  const cell = (tag, text, isNumeric = true) => html(tag, {class: isNumeric && 'number'}, text);
  const row = ({trial, figures}) => html('tr', {}, cell('td', trialLink(trial, 'front', String(trial))),
    objectives.map(({name}) => cell('td', formatOf(name)(figures[name]))),
    parameters.map((column) => cell('td', column.text(sweep.byNumber.get(trial)), column.isNumeric)));
  return scrolling('front', html('table', {class: 'rows'},
    html('thead', {}, html('tr', {}, cell('th', 'trial'), objectives.map(({name}) => cell('th', name)),
      parameters.map((column) => cell('th', column.name, column.isNumeric)))),
    html('tbody', {}, front.slice(0, MAX_ROWS).map(row))));
}

export function frontCard(sweep, width) {
  const {objectives, front} = sweep.status;
  if (front.length === 0) return empty('No trial with every objective has completed and met the constraints.');
  const directions = objectives.map(({name, goal}) => `the ${goal === 'maximize' ? 'highest' : 'lowest'} ${name}`).join(' against ');
  return [
    note(`${countOf(front.length, 'point')} that no other beats on every objective: ${directions}. `,
      sweep.repeats > 1 && 'Each is the mean of its repeats. ',
      sweep.status.constraints.length > 0 && `All meet ${sweep.status.constraints.join('; ')}.`),
    objectives.slice(1).map((_, index) => frontChart(sweep, width, [index + 1, 0])),
    frontTable(sweep),
    front.length > MAX_ROWS && note(sweepCommand('top', sweep), ` has all ${count(front.length)}.`),
  ];
}
