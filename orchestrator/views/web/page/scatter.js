// The charts with a dot for each trial.

import {Chart} from 'chart.js';
import {colour, seriesColour} from 'colours.js';
import {colourKey, empty, html, note, svg} from 'dom.js';
import {countOf} from 'format.js';
import {trialLink} from 'trial_parts.js';

const MAX_LINKS = 8;
const MAX_MARKS = 200;

function scatter(selection, width, trials, [x, y], {height, fromZero, fill = 'muted', extra = () => ''} = {}) {
  const isByTrial = x === selection.sweep.fixed.number;
  const inScale = trials.map(y.of).filter((value) => !y.isOffScale(value));
  const chart = new Chart(width, {
    height,
    description: `${y.name} against ${x.name}, for ${countOf(trials.length, 'trial')}`,
    x: {values: trials.map(x.of), label: x.name, format: x.format, isInteger: isByTrial},
    y: {values: inScale.length > 0 ? inScale : trials.map(y.of), label: y.name, format: y.format, fromZero},
  });
  chart.offScale = inScale.length > 0 ? trials.length - inScale.length : 0;
  chart.pointOf = (trial) => [x.of(trial), y.of(trial)];
  chart.addDots(trials, chart.pointOf, colour(fill));
  chart.enableHover((trial) => selection.describe(trial) + extra(trial));
  return chart;
}

// The trials that are better than all before them.
function runningBests(trials, selection) {
  let best = Infinity;
  return trials.filter((trial) => {
    const isRecord = selection.loss(trial) < best;
    best = Math.min(best, selection.loss(trial));
    return isRecord;
  });
}

function drawSteps(chart, steps, stroke) {
  const points = steps.map(chart.pointOf);
  chart.addLine([...points, [chart.x.domain()[1], points[points.length - 1][1]]], stroke, d3.curveStepAfter);
  for (const point of points.slice(-MAX_MARKS)) chart.addMarker(point, stroke);
}

function stepLegend(label, steps, stroke) {
  return html('div', {class: 'legend'}, html('span', {class: 'faint'}, colourKey(stroke), label), steps.length > MAX_LINKS && '…',
    steps.slice(-MAX_LINKS).map(({number}) => trialLink(number, label, number)));
}

function omissionNotes(chart, {trials, candidates, sweep}) {
  const pruned = candidates[0].state === 'pruned' ? 0 : trials.filter(({state}) => state === 'pruned').length;
  const infeasible = trials.filter((trial) => trial.infeasible).length;
  return [chart.offScale > 0 && `Off the scale, at its edge: ${countOf(chart.offScale, 'trial')}. `,
    pruned > 0 && `Left out: ${countOf(pruned, 'pruned trial')}. `,
    infeasible > 0 && `Left out: ${countOf(infeasible, 'infeasible trial')}. `, sweep.repeats > 1 && 'Each repeat counts by itself. '];
}

export function bestSoFar(selection, width) {
  const {candidates, metric, sweep} = selection;
  if (candidates.length === 0) {
    return empty(`None of these trials ${sweep.status.infeasible > 0 ? 'is feasible and ' : ''}has finished with a ${metric.name}.`);
  }
  const chart = scatter(selection, width, candidates, [sweep.fixed.number, metric]);
  const steps = runningBests(candidates, selection);
  drawSteps(chart, steps, seriesColour(1));
  return [chart.node, stepLegend('New bests', steps, seriesColour(1)), note(omissionNotes(chart, selection))];
}

export function paretoFront(selection, width) {
  const {metric, sweep: {fixed: {seconds}}} = selection;
  const trials = selection.candidates.filter((trial) => trial.seconds !== null);
  if (metric === seconds || trials.length === 0) return empty('This needs finished trials, with a metric.');
  const chart = scatter(selection, width, trials, [seconds, metric], {extra: (trial) => `\n${seconds.text(trial)}`});
  const front = runningBests(trials.sort((a, b) => a.seconds - b.seconds || selection.loss(a) - selection.loss(b)), selection);
  drawSteps(chart, front, seriesColour(2));
  return [chart.node, stepLegend('Pareto front', front, seriesColour(2)),
    note('No trial is both quicker and better than one on the front. ', omissionNotes(chart, selection))];
}

function markFindings(chart, findings, shown) {
  const [bottom, top] = chart.y.range();
  const triangle = d3.symbol().type(d3.symbolTriangle).size(48)();
  for (const {trials, kind, summary} of findings.slice(0, MAX_MARKS)) {
    const points = trials.filter((number) => shown.has(number)).map((number) => chart.pointOf(shown.get(number)));
    if (points.length === 0) continue;
    const [x, y] = [chart.x(points[0][0]), chart.y(points[0][1])];
    if (kind === 'across_trials') {
      chart.add('rect', {class: 'finding', opacity: 0.12, x, y: top, width: chart.x(points.pop()[0]) - x, height: bottom - top});
    }
    chart.add('path', {class: 'finding', d: triangle, transform: `translate(${x} ${y})`}, svg('desc', {}, summary));
  }
}

function byTrialChart(selection, width, column, caption) {
  const {sweep} = selection;
  const trials = selection.trials.filter((trial) => column.of(trial) !== null);
  if (trials.length === 0) return empty('Nothing was measured for these trials.');
  const extra = (trial) => [`\n${column.name} ${column.text(trial)}`, ...trial.findings.map(({summary, cause}) => `${summary} ${cause}`)].join('\n');
  const chart = scatter(selection, width, trials, [sweep.fixed.number, column], {height: 220, fromZero: true, fill: 'series-1', extra});
  markFindings(chart, sweep.findings, new Map(trials.map((trial) => [trial.number, trial])));
  return [chart.node, note(caption, sweep.findings.length > 0 && [' ', html('span', {class: 'alarm'}, '▲'), ' marks a slowdown',
    sweep.findings.length > MAX_MARKS && ` (the worst ${MAX_MARKS})`, '.'])];
}

export const epochTimes = (selection, width) => byTrialChart(selection, width, selection.sweep.fixed.epochTime, 'The median epoch of each trial.');
export const peakMemory = (selection, width) => byTrialChart(selection, width, selection.sweep.fixed.memory,
  'The peak resident memory of each trial. The doctor counts only the anonymous part, without mapped files.');
