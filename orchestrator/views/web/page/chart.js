// The shared chart code. Most marks go on a canvas, which stays fast with thousands of them. Axes and
// highlighted marks go on an SVG above it.

import {colour} from 'colours.js';
import {suitsLogScale} from 'column.js';
import {html, svg} from 'dom.js';
import {duration, figure, shorten} from 'format.js';
import {hideTooltip, showTooltip} from 'tooltip.js';
import {addressWithTrial, isPlainClick, update} from 'view.js';

export function layers(width, height, attributes) {
  const density = window.devicePixelRatio;
  const canvas = html('canvas', {
    width: Math.round(width * density), height: Math.round(height * density), style: `width: ${width}px; height: ${height}px`,
  });
  const context = canvas.getContext('2d');
  context.scale(density, density);
  const overlay = svg('svg', {width, height, ...attributes});
  return {node: html('div', {class: 'chart', style: `width: ${width}px; height: ${height}px`}, canvas, overlay), overlay, context};
}

// Picks about `limit` trials. It spaces them by the golden ratio, since every nth trial of a grid would share
// a parameter's value.
export function sample(trials, limit) {
  return trials.length <= limit ? trials : trials.filter(({number}) => (number * 0.6180339887) % 1 < limit / trials.length);
}

export function ticksOf(scale, limit) {
  if (!scale.base) return scale.ticks(limit);
  if (scale.domain()[1] < 6 * scale.domain()[0]) return d3.ticks(...scale.domain(), limit);
  const leadingWith = (...digits) => scale.ticks().filter((tick) => digits.includes(tick.toExponential(0)[0]));
  const ticks = [leadingWith('1', '2', '5'), leadingWith('1', '3')].find(({length}) => length <= limit + 2) || leadingWith('1');
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / (limit + 2)) === 0);
}

// [value, label] pairs. Times get round numbers of one unit.
function labelled(axis, scale, limit) {
  if (axis.format === duration && !scale.base) {
    const [unit, size] = [['h', 3600], ['min', 60], ['s', 1]].find(([, seconds]) => scale.domain()[1] >= 2 * seconds) || ['ms', 1e-3];
    return d3.ticks(...scale.domain().map((end) => end / size), limit).map((tick) => [tick * size, `${figure(tick)} ${unit}`]);
  }
  return ticksOf(scale, limit).filter((tick) => !axis.isInteger || Number.isInteger(tick)).map((tick) => [tick, (axis.format || figure)(tick, 7)]);
}

function scaleFor({values, isInteger, fromZero, isLog = !isInteger && suitsLogScale(values)}, range) {
  const hasLog = isLog && values.some((value) => value > 0);
  let [low = 0, high = 1] = d3.extent(hasLog ? values.filter((value) => value > 0) : values, (value) => Math.max(-1e300, Math.min(1e300, value)));
  if (hasLog) return d3.scaleLog().domain(low < high ? [low, high] : [low / 2, high * 2]).range(range);
  if (fromZero) low = Math.min(low, 0);
  if (low === high) {
    const margin = isInteger ? 1 : Math.abs(low) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const scale = d3.scaleLinear().domain([low, high]).range(range);
  return isInteger ? scale : scale.nice(5);
}

// From a point to the line that ends at a target, or to the target itself if no line does.
function distanceTo({x, y, previous = {x, y}}, [pointX, pointY]) {
  const [width, height] = [previous.x - x, previous.y - y];
  const along = Math.max(0, Math.min(1, ((pointX - x) * width + (pointY - y) * height) / (width * width + height * height) || 0));
  return Math.hypot(x + along * width - pointX, y + along * height - pointY);
}

// A chart with two axes. Each of `x` and `y` is {values, label, format, isInteger, isLog, fromZero}.
// Without `isLog`, the values decide.
export class Chart {
  constructor(width, {height = 250, description, x, y}) {
    Object.assign(this, layers(width, height, {role: 'img', 'aria-label': description}), {targets: []});
    const title = (axis, scale) => shorten(axis.label, Math.floor(width / 8)) + (scale.base ? ' (log scale)' : '');
    const bottom = height - 38;
    this.y = scaleFor(y, [bottom, 28]).clamp(true);
    const levels = labelled(y, this.y, height < 220 ? 4 : 5);
    const left = 12 + 6.6 * Math.max(3, ...levels.map(([, text]) => text.length));
    this.x = scaleFor(x, [left + 4, width - 22]);

    this.context.fillStyle = colour('line');
    for (const [tick, text] of levels) {
      this.context.fillRect(left, Math.round(this.y(tick)), width - 14 - left, 1);
      this.add('text', {x: left - 6, y: this.y(tick) + 4, 'text-anchor': 'end'}, text);
    }
    for (const [tick, text] of labelled(x, this.x, Math.max(3, Math.floor(width / 100)))) {
      this.add('text', {x: Math.min(this.x(tick), width - 3.6 * text.length), y: bottom + 17, 'text-anchor': 'middle'}, text);
    }
    this.add('text', {x: 0, y: 11}, title(y, this.y));
    this.add('text', {x: (left + width) / 2, y: height - 4, 'text-anchor': 'middle'}, title(x, this.x));
  }

  add(tag, attributes, ...children) {
    return this.overlay.appendChild(svg(tag, attributes, children));
  }

  canShow(y) {
    return y !== null && !(this.y.base && y <= 0);
  }

  path(points, curve = d3.curveLinear) {
    return d3.line().curve(curve).defined(([, y]) => this.canShow(y)).x(([x]) => this.x(x)).y(([, y]) => this.y(y))(points);
  }

  addLine(points, stroke, curve, more) {
    return this.add('path', {class: 'trace', d: this.path(points, curve), stroke, ...more});
  }

  // Registers a point at which the pointer finds this trial.
  addTarget(trial, [x, y]) {
    const target = {trial, x: this.x(x), y: this.y(y)};
    this.targets.push(target);
    return target;
  }

  // Lets the pointer find this trial anywhere along its curve.
  addCurveTargets(trial, points) {
    let previous;
    for (const point of points) previous = this.canShow(point[1]) ? Object.assign(this.addTarget(trial, point), {previous}) : undefined;
  }

  addDots(trials, pointOf, fill) {
    const radius = trials.length > 2000 ? 1.4 : trials.length > 100 ? 2.3 : 3.5;
    Object.assign(this.context, {fillStyle: fill, globalAlpha: trials.length > 100 ? 0.55 : 0.85});
    for (const trial of trials) {
      const {x, y} = this.addTarget(trial, pointOf(trial));
      this.context.beginPath();
      this.context.arc(x, y, radius, 0, 2 * Math.PI);
      this.context.fill();
    }
  }

  addMarker([x, y], fill) {
    if (this.canShow(y)) this.add('circle', {cx: this.x(x), cy: this.y(y), r: 4, fill, stroke: colour('card')});
  }

  // Shows a tooltip for the trial under the pointer, and opens that trial on a click.
  enableHover(describe, onTrial = () => {}) {
    const ring = this.add('circle', {r: 0, class: 'trace', stroke: colour('text')});
    const nearest = ({clientX, clientY}) => {
      const {left, top} = this.overlay.getBoundingClientRect();
      let [best, bestDistance] = [null, 20];
      for (const target of this.targets) {
        const distance = distanceTo(target, [clientX - left, clientY - top]);
        if (distance <= bestDistance) [best, bestDistance] = [target, distance];
      }
      return best;
    };
    const point = (event, target) => {
      d3.select(ring).attr('r', target ? 6 : 0).attr('cx', target && target.x).attr('cy', target && target.y);
      this.overlay.style.cursor = target ? 'pointer' : '';
      onTrial(target && target.trial);
      if (target) showTooltip(event, describe(target.trial));
      else hideTooltip();
    };
    this.overlay.addEventListener('mousemove', (event) => point(event, nearest(event)));
    this.overlay.addEventListener('mouseleave', (event) => point(event, null));
    this.overlay.addEventListener('click', (event) => {
      const target = nearest(event);
      if (target && isPlainClick(event)) update({trial: target.trial.number});
      else if (target) window.open(addressWithTrial(target.trial.number));
    });
  }
}
