// The parallel coordinates plot.

import {layers, sample, ticksOf} from 'chart.js';
import {colour, rankColours} from 'colours.js';
import {empty, note, scrolling, svg} from 'dom.js';
import {count, shorten} from 'format.js';
import {setFilters, view} from 'view.js';

const MAX_LINES = 1200;
const [TOP, BOTTOM, MISSING, HEIGHT] = [38, 278, 306, 318];
const BRUSH_MARGIN = 9;  // past both ends of an axis, so that a brush can include the outermost values
const heightOf = d3.scaleLinear().range([BOTTOM, TOP]);

function drawLines(context, axes, trials, strokeOf, opacity) {
  Object.assign(context, {globalAlpha: opacity, lineWidth: trials.length > 60 ? 1 : 1.6});
  for (const trial of trials) {
    context.strokeStyle = strokeOf(trial);
    context.beginPath();
    let previous = null;
    for (const {column, x} of axes) {
      const value = column.of(trial);
      // Add jitter, or the lines of a grid would hide each other.
      const jitter = column.levels && trials.length > 30 ? ((trial.number * 0.7548776662) % 1 - 0.5) * 14 : 0;
      const y = (value === null ? MISSING : heightOf(column.position(value))) + jitter;
      if (previous) context.bezierCurveTo(0.6 * previous.x + 0.4 * x, previous.y, 0.4 * previous.x + 0.6 * x, y, x, y);
      else context.moveTo(x, y);
      previous = {x, y};
    }
    context.stroke();
  }
}

// Up and down select one band, with Shift they widen the selection, and Escape clears it.
function filterByKey(event, column) {
  const step = {ArrowUp: 1, ArrowDown: -1}[event.key];
  if (event.key === 'Escape') setFilters([column.key, null]);
  if (!step) return;
  event.preventDefault();
  const extent = view.filters.has(column.key) && column.extentOf(view.filters.get(column.key));
  const within = (band) => Math.max(0, Math.min(column.bandCount - 1, band));
  const nudged = (value) => (column.levels ? value : column.scale.invert(column.scale(value) + 1e-10));
  let bands = [step > 0 ? 0 : column.bandCount - 1];
  if (extent) {
    const [first, last] = extent.map((value) => column.bandOf(nudged(value)));
    const next = within((step > 0 ? last : first) + step);
    bands = event.shiftKey ? [Math.min(first, next), Math.max(last, next)] : [next];
  }
  setFilters([column.key, column.filterOfBands(...bands)]);
}

function addBrush(group, column) {
  // A finger scrolls the page instead.
  const brush = d3.brushY().touchable(false).extent([[-16, TOP - BRUSH_MARGIN], [16, BOTTOM + BRUSH_MARGIN]]);
  const extent = view.filters.has(column.key) && column.extentOf(view.filters.get(column.key));
  const margin = column.levels ? Math.min(BRUSH_MARGIN, (BOTTOM - TOP) / column.bandCount / 3) : 0;
  const [low, high] = (extent || []).map((value) => heightOf(column.position(value)));
  d3.select(group).call(brush).call(brush.move, extent ? [high - margin, low + margin] : null);
  brush.on('end', () => {
    const [top, bottom] = d3.brushSelection(group) || [];
    const filter = top === undefined ? null : column.filterBetween(heightOf.invert(bottom), heightOf.invert(top));
    setFilters([column.key, filter]);
  });
}

function drawAxis(overlay, {column, x}, gap) {
  const ticks = column.levels ? column.levels.filter((_, i) => i % Math.ceil(column.bandCount / 16) === 0) : ticksOf(column.scale, 6);
  const label = (y, whole) => {
    const text = shorten(whole, 9);
    const width = 6 + 6.6 * text.length;
    return svg('g', {class: 'tick'}, svg('rect', {x: -5 - width, y: y - 7, width, height: 14, rx: 4}),
      svg('text', {x: -8, y: y + 4, 'text-anchor': 'end'}, text));
  };
  const brush = svg('g');
  overlay.append(svg('g', {
    class: 'axis',
    transform: `translate(${x} 0)`,
    tabindex: 0,
    role: 'group',
    'aria-label': `${column.name}: the up and down arrows filter, Shift widens, Escape clears`,
    'data-keep': `axis ${column.key}`,
    keydown: (event) => filterByKey(event, column),
  },
  svg('text', {class: 'title', y: 16, 'text-anchor': 'middle'},
    shorten(column.name, Math.min(16, Math.floor(gap / 7.5))), svg('title', {}, column.name)),
  svg('path', {class: 'rail', d: `M0 ${TOP}V${BOTTOM}${ticks.map((tick) => `M-4 ${heightOf(column.position(tick))}h4`).join('')}`}),
  brush,
  ticks.map((tick) => label(heightOf(column.position(tick)), column.format(tick))),
  column.hasGaps && label(MISSING, 'none')));
  addBrush(brush, column);
}

export function parallel(selection, availableWidth) {
  const {sweep, metric, trials} = selection;
  const columns = [...new Set([...sweep.parameters, sweep.fixed.seconds, metric])].filter((column) => !column.isEmpty);
  if (columns.length < 2) return empty('There is nothing to compare yet.');
  const gap = Math.max(92, (availableWidth - 120) / (columns.length - 1));
  const axes = columns.map((column, index) => ({column, x: 68 + index * gap}));
  const height = columns.some((column) => column.hasGaps) ? HEIGHT : BOTTOM + 14;
  const width = Math.floor(120 + gap * (columns.length - 1));
  const {node, overlay, context} = layers(width, height, {role: 'group', 'aria-label': 'Parallel coordinates'});

  const maxLines = Math.min(MAX_LINES, Math.ceil(12000 / columns.length));
  const chosen = new Set(trials);
  const grey = colour('muted');
  drawLines(context, axes, sample(sweep.trials.filter((trial) => !chosen.has(trial)), maxLines / 2), () => grey, 0.07);
  const hasResult = (trial) => ['completed', 'pruned'].includes(trial.state) && metric.of(trial) !== null;
  const colours = rankColours(metric, sweep.trials.filter(hasResult).map(metric.of));
  const drawn = [...new Set([...sample(trials, maxLines), ...selection.topTrials])].sort((a, b) => selection.loss(b) - selection.loss(a));
  const strokeOf = (trial) => (hasResult(trial) ? colours.of(metric.of(trial)) : grey);
  drawLines(context, axes, drawn, strokeOf, drawn.length > 200 ? 0.35 : 0.8);
  for (const axis of axes) drawAxis(overlay, axis, gap);
  return [
    scrolling('parallel', node),
    note(colours.legend, !trials.every(hasResult) && 'Grey lines have no result. ', width > availableWidth && 'It scrolls sideways. ',
      'Drag along an axis with a mouse, or use the arrow keys on it, to filter the page. ',
      drawn.length < trials.length && `Thinned: ${count(drawn.length)} of ${count(trials.length)} lines are drawn.`),
  ];
}
