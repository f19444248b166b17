import {html} from 'dom.js';

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const seriesColour = (index) => colour(`series-${index % 5}`);
export const inkOn = (background) => (d3.lab(background).l > 55 ? '#111' : '#fff');

// From worst at 0 to best at 1. Both ramps run in lightness, and the best stands out most from the page.
function ramp(merit) {
  const isDark = document.documentElement.classList.contains('dark');
  return isDark ? d3.interpolateViridis(0.15 + 0.85 * merit) : d3.interpolateYlGnBu(0.25 + 0.7 * merit);
}

// Colours for a metric's values. They go by rank, so that a few disasters leave the rest apart.
export function meritColours(metric, values) {
  const losses = values.map((value) => metric.loss(value)).sort(d3.ascending);
  const [worst, best] = [losses[losses.length - 1], losses[0]];
  const shades = d3.quantize(ramp, 64);
  const merit = (value) => 1 - d3.bisectLeft(losses, metric.loss(value)) / Math.max(1, losses.length - 1);
  const bar = html('i', {class: 'ramp', style: `background: linear-gradient(to right, ${d3.quantize(ramp, 8)})`});
  return {
    of: (value) => shades[Math.round(63 * merit(value))],
    legend: worst > best && [`${metric.name}, by rank: `, metric.format(metric.loss(worst), 4), bar, metric.format(metric.loss(best), 4), '. '],
  };
}
