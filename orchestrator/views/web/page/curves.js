import {Chart, sample} from 'chart.js';
import {colour, seriesColour} from 'colours.js';
import {curveOf} from 'data.js';
import {colourKey, empty, html, note, trialLink} from 'dom.js';
import {count} from 'format.js';

const MOST_CURVES = 700;
const finite = (points) => points.filter(([, value]) => value !== null);

// The leaders whole, and all but the wildest of the rest.
function valuesInView(crowd, leading) {
  const values = Float64Array.from(crowd.flatMap(finite), ([, value]) => value).sort();
  const cut = Math.floor(values.length / 200);
  const leaders = d3.extent(leading.flatMap(finite), ([, value]) => value);
  return [values[cut], values[values.length >> 1], values[values.length - 1 - cut], ...leaders].filter(Number.isFinite);
}

export function learningCurves(selection, width) {
  const {metric, leaders} = selection;
  const pointsOf = (trial) => curveOf(trial, metric.series);
  const trials = selection.trials.filter((trial) => trial.curves[metric.series]);
  const drawn = [...new Set([...sample(trials, MOST_CURVES), ...leaders])];
  const crowd = drawn.map(pointsOf);
  if (crowd.length > 0 && crowd.every(({length}) => length === 1)) return empty(`No trial has reported ${metric.name} more than once.`);
  const isTame = (trial) => leaders.length === 0 || (metric.of(trial) !== null && !metric.isOffScale(metric.of(trial)));
  const values = valuesInView(crowd.filter((_, i) => isTame(drawn[i])), leaders.map(pointsOf));
  if (values.length === 0) return empty(`None of these trials has a curve of ${metric.name}.`);

  const chart = new Chart(width, {
    description: `${metric.name} by epoch, for ${trials.length} trials`,
    x: {values: d3.extent(crowd.flat(), ([epoch]) => epoch), label: 'epoch', isWhole: true},
    y: {values, label: metric.name},
  });
  const {context} = chart;
  Object.assign(context, {strokeStyle: colour('crowd'), lineCap: 'round', globalAlpha: Math.max(0.13, Math.min(0.6, 10 / drawn.length))});
  crowd.forEach((points, index) => {
    context.lineWidth = points.length === 1 ? 5 : 1;
    context.stroke(new Path2D(chart.path(points) || ''));
    for (const point of finite(points)) chart.spot(drawn[index], point);
  });
  for (const [rank, trial] of [...leaders.entries()].reverse()) {
    chart.trace(pointsOf(trial), seriesColour(rank));
    for (const last of finite(pointsOf(trial)).slice(-1)) chart.mark(last, seriesColour(rank));
  }
  const pointed = chart.trace([], colour('text'));
  chart.followPointer((trial) => selection.describe(trial), (trial) => pointed.setAttribute('d', (trial && chart.path(pointsOf(trial))) || ''));

  const thinned = drawn.filter((trial) => trial.curves[metric.series][2]).length;
  return [
    chart.node,
    html('div', {class: 'legend'}, leaders.length > 0 && html('span', {class: 'faint'}, 'Leaders'),
      leaders.map((trial, rank) => html('span', {}, colourKey(seriesColour(rank)), trialLink(trial.number, 'leader', trial.number)))),
    drawn.length < trials.length && note(`Thinned: ${count(drawn.length)} of ${count(trials.length)} curves are drawn.`),
    thinned > 0 && note(`Thinned: ${count(thinned)} curves keep only their ends, highs and lows.`),
  ];
}
