// How curves are drawn: their axis, smoothing and scale.

import {curveOf} from 'data.js';
import {html, setChildren, setOptions} from 'dom.js';
import {duration} from 'format.js';
import {update, view} from 'view.js';

const SMOOTHINGS = [[0, 'none'], [0.6, 'light'], [0.9, 'medium'], [0.98, 'strong']];

// They are made once, since a redraw would close an open drop-down.
export function connectCurveOptions() {
  for (const host of document.querySelectorAll('.curve-options')) {
    const select = (name, read) => html('select', {name, change: ({target}) => update({[name]: read(target.value)})});
    setChildren(host, html('label', {}, 'Axis ', select('axis', String)), html('label', {}, 'Smoothing ', select('smoothing', Number)),
      html('label', {}, html('input', {type: 'checkbox', name: 'scale', change: ({target}) => update({scale: target.checked ? 'log' : 'linear'})}),
        ' Log scale'));
  }
}

export function drawCurveOptions(host, axes, chart) {
  host.hidden = !axes;
  if (!axes) return;
  setOptions(host.querySelector('[name=axis]'), axes.choices.map((axis) => [axis, axis]), axes.chosen);
  const smoothings = SMOOTHINGS.some(([weight]) => weight === view.smoothing) ? SMOOTHINGS : [...SMOOTHINGS, [view.smoothing, view.smoothing]];
  setOptions(host.querySelector('[name=smoothing]'), smoothings, String(view.smoothing));
  host.querySelector('[name=scale]').checked = chart ? Boolean(chart.y.base) : view.scale === 'log';
}

// An exponential moving average, corrected so that it does not start from zero. Gaps stay gaps.
function smoothed(points, weight) {
  let [sum, total] = [0, 0];
  return points.map(([x, y]) => {
    if (y === null) return [x, y];
    [sum, total] = [weight * sum + y, weight * total + 1];
    return [x, sum / total];
  });
}

// A function through [x, y] points with rising x; undefined if there are too few.
function interpolator(points = []) {
  const known = points.filter(([x, y]) => x !== null && y !== null);
  return known.length < 2 ? undefined : d3.scaleLinear().domain(known.map(([x]) => x)).range(known.map(([, y]) => y));
}

// The horizontal axis for one metric's curves. A curve is stored by epoch or by step, and is converted.
export class CurveAxes {
  constructor(sweep, metric, trials) {
    this.metric = metric;
    this.stepSeries = sweep.series.findIndex(({name, axis}) => name === 'step' && axis === 'epoch');
    const isPossible = (axis) => axis === metric.axis || trials.some((trial) => this.converter(trial, axis));
    this.choices = ['epoch', 'step', 'time'].filter(isPossible);
    this.chosen = this.choices.includes(view.axis) ? view.axis : metric.axis;
  }

  converter(trial, axis) {
    if (axis === this.metric.axis) return (x) => x;
    if (axis === 'time') return interpolator(trial.times[this.metric.axis]);
    const steps = curveOf(trial, this.stepSeries);
    // A count of steps that starts over in each epoch is no axis.
    if (steps.some(([, step], index) => index > 0 && !(step > steps[index - 1][1]))) return undefined;
    return interpolator(axis === 'step' ? steps : steps.map(([epoch, step]) => [step, epoch]));
  }

  // Empty if the trial has no curve on this axis.
  pointsOf(trial) {
    const convert = this.converter(trial, this.chosen);
    const points = convert ? curveOf(trial, this.metric.series).map(([x, y]) => [convert(x), y]) : [];
    return view.smoothing > 0 ? smoothed(points, view.smoothing) : points;
  }

  // For `Chart`.
  chartAxes(curves, values) {
    const isTime = this.chosen === 'time';
    return {
      x: {values: d3.extent(curves.flat(), ([x]) => x), label: this.chosen, isInteger: !isTime, isLog: false, format: isTime && duration},
      y: {values, label: this.metric.name + (view.smoothing > 0 ? ', smoothed' : ''), isLog: view.scale ? view.scale === 'log' : undefined},
    };
  }
}
