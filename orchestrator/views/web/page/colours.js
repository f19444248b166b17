import {html} from 'dom.js';

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const seriesColour = (index) => colour(`series-${index % 5}`);
// Seven colours, and then the same with dashes.
export const lineStyle = (index) => ({stroke: colour(`series-${index % 7}`), dashes: ['none', '7 4', '2 4'][Math.floor(index / 7) % 3]});
export const textColourOn = (background) => (d3.lab(background).l > 55 ? '#111' : '#fff');

// `quality` runs from the worst at 0 to the best at 1. Both colour ramps vary in lightness, and the best
// contrasts most with the page.
function ramp(quality) {
  const isDark = document.documentElement.classList.contains('dark');
  return isDark ? d3.interpolateViridis(0.15 + 0.85 * quality) : d3.interpolateYlGnBu(0.25 + 0.7 * quality);
}

// Colours for a metric's values. They go by rank, so that a few very bad values do not make the rest look
// alike.
export function rankColours(metric, values) {
  const losses = values.map((value) => metric.loss(value)).sort(d3.ascending);
  const [worst, best] = [losses[losses.length - 1], losses[0]];
  const shades = d3.quantize(ramp, 64);
  const quality = (value) => 1 - d3.bisectLeft(losses, metric.loss(value)) / Math.max(1, losses.length - 1);
  const bar = html('i', {class: 'ramp', style: `background: linear-gradient(to right, ${d3.quantize(ramp, 8)})`});
  return {
    of: (value) => shades[Math.round(63 * quality(value))],
    legend: worst > best && [`${metric.name}, by rank: `, metric.format(metric.loss(worst), 4), bar, metric.format(metric.loss(best), 4), '. '],
  };
}
