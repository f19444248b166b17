import {Chart, sample} from 'chart.js';
import {colour, seriesColour} from 'colours.js';
import {CurveAxes, drawCurveOptions} from 'curve_options.js';
import {byId, colourKey, empty, html, note} from 'dom.js';
import {count} from 'format.js';
import {describeSources, trialLink} from 'trial_parts.js';

const MAX_CURVES = 700;

export const finite = (points) => points.filter(([, value]) => value !== null);

export function logScaleNote(chart, values) {
  return chart.y.base && values.some((value) => value <= 0) && note('A log scale leaves out values of 0 or less.');
}

// The values that set the y axis: all those of the best trials, and the others' without their top and bottom
// 0.5%.
function valuesInView(curves, bestCurves) {
  const values = Float64Array.from(curves.flatMap(finite), ([, value]) => value).sort();
  const cut = Math.floor(values.length / 200);
  const bestRange = d3.extent(bestCurves.flatMap(finite), ([, value]) => value);
  return [values[cut], values.find((value, index) => index >= cut && value > 0), values[values.length >> 1], values[values.length - 1 - cut],
    ...bestRange].filter(Number.isFinite);
}

export function learningCurves(selection, width) {
  const {sweep, metric, topTrials} = selection;
  const trials = selection.trials.filter((trial) => trial.curves[metric.series]);
  const drawn = [...new Set([...sample(trials, MAX_CURVES), ...topTrials])];
  const axes = metric.axis && new CurveAxes(sweep, metric, drawn);
  const pointsOf = (trial) => (axes ? axes.pointsOf(trial) : []);
  const curves = drawn.map(pointsOf);
  drawCurveOptions(byId('curves-options'), trials.length > 0 && axes);
  if (curves.length > 0 && curves.every(({length}) => length === 1)) return empty(`No trial has reported ${metric.name} more than once.`);
  const isInScale = (trial) => topTrials.length === 0 || (metric.of(trial) !== null && !metric.isOffScale(metric.of(trial)));
  const values = valuesInView(curves.filter((_, i) => isInScale(drawn[i])), topTrials.map(pointsOf));
  if (values.length === 0) return empty(`None of these trials has a curve of ${metric.name}.`);

  const chart = new Chart(width, {
    height: width > 700 ? 330 : 250, description: `${metric.name} by ${axes.chosen}, for ${trials.length} trials`, ...axes.chartAxes(curves, values),
  });
  drawCurveOptions(byId('curves-options'), axes, chart);
  const {context} = chart;
  Object.assign(context, {strokeStyle: colour('muted'), lineCap: 'round', globalAlpha: Math.max(0.13, Math.min(0.6, 10 / drawn.length))});
  curves.forEach((points, index) => {
    context.lineWidth = points.length === 1 ? 5 : 1;
    context.stroke(new Path2D(chart.path(points) || ''));
    chart.addCurveTargets(drawn[index], points);
  });
  for (const [rank, trial] of [...topTrials.entries()].reverse()) {
    chart.addLine(pointsOf(trial), seriesColour(rank));
    for (const last of finite(pointsOf(trial)).slice(-1)) chart.addMarker(last, seriesColour(rank));
  }
  const hovered = chart.addLine([], colour('text'));
  chart.enableHover((trial) => selection.describe(trial), (trial) => hovered.setAttribute('d', (trial && chart.path(pointsOf(trial))) || ''));

  const thinned = drawn.filter((trial) => (trial.curves[metric.series] || [])[2]).length;
  const unconverted = curves.filter(({length}) => length === 0).length;
  const sources = describeSources(drawn, metric.name, sweep);
  return [
    chart.node,
    html('div', {class: 'legend'}, topTrials.length > 0 && html('span', {class: 'faint'}, sweep.repeats > 1 ? 'Best single repeats' : 'Best trials'),
      topTrials.map((trial, rank) => html('span', {}, colourKey(seriesColour(rank)), trialLink(trial.number, 'top', trial.number)))),
    note(sources && `${metric.name} is ${sources}. `, unconverted > 0 && `Left out: ${count(unconverted)} with no ${axes.chosen}s recorded. `,
      drawn.length < trials.length && `Thinned: ${count(drawn.length)} of ${count(trials.length)} curves are drawn. `,
      thinned > 0 && `Thinned: ${count(thinned)} curves keep only their ends, highs and lows.`),
    logScaleNote(chart, values),
  ];
}
