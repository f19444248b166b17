import {textColourOn, rankColours} from 'colours.js';
import {passesFilter} from 'column.js';
import {byId, empty, html, note, scrolling, setOptions} from 'dom.js';
import {countOf} from 'format.js';
import {change, setFilters, view} from 'view.js';

const MAX_BANDS = 40;
const SUMMARIES = new Map([['mean', 'Mean'], ['median', 'Median'], ['best', 'Best']]);
const STEPS = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};

export function connectHeatMap() {
  for (const part of ['summary', 'rows', 'columns']) {
    byId(`heat-${part}`).addEventListener('change', ({target}) => change({heat: {...view.heat, [part]: target.value}}));
  }
}

// By metric. Later results may change which parameters matter most, but the axes should not jump.
const firstAxes = new Map();

// Unless the user has chosen, they are the two parameters that matter most for the metric.
function chooseAxes({sweep, metric, importance = sweep.importances[0]}) {
  const usable = sweep.parameters.filter((column) => column.varies && column.bandCount <= MAX_BANDS);
  const named = (name) => usable.find((column) => column.name === name);
  const ranked = (firstAxes.get(metric.key) || []).concat(importance.parameters.map(({parameter}) => parameter)).map(named).filter(Boolean);
  if (importance.parameters.some((row) => row.metric_share !== null)) firstAxes.set(metric.key, ranked.slice(0, 2).map(({name}) => name));
  const chosen = (key) => usable.find((column) => column.key === key);
  const rows = chosen(view.heat.rows) || ranked.find(({key}) => key !== view.heat.columns);
  const columns = [chosen(view.heat.columns), ...ranked].find((column) => column && column !== rows);
  byId('heat-rows').closest('.choices').hidden = !columns;
  if (!columns) return null;
  const average = sweep.trials.some((trial) => metric.of(trial) !== null && metric.isOffScale(metric.of(trial))) ? 'median' : 'mean';
  const summary = SUMMARIES.has(view.heat.summary) ? view.heat.summary : (sweep.status.counts.pruned > 0 ? 'best' : average);
  const options = usable.map(({key, name}) => [key, name]);
  setOptions(byId('heat-summary'), [...SUMMARIES], summary);
  setOptions(byId('heat-rows'), options, rows.key);
  setOptions(byId('heat-columns'), options, columns.key);
  return {rows, columns, summary};
}

function cellsOf(selection, {rows, columns, summary}) {
  const {metric} = selection;
  const grid = d3.range(rows.bandCount).map((row) => d3.range(columns.bandCount).map((column) => ({row, column, trials: []})));
  for (const trial of selection.ignoring(rows.key, columns.key)) {
    if (rows.of(trial) === null || columns.of(trial) === null) continue;
    const cell = grid[rows.bandOf(rows.of(trial))][columns.bandOf(columns.of(trial))];
    if (trial.state === 'failed') cell.hasFailed = true;
    if (['completed', 'pruned'].includes(trial.state) && metric.of(trial) !== null) cell.trials.push(trial);
  }
  const best = metric.goal === 'maximize' ? d3.max : d3.min;
  for (const cell of grid.flat()) cell.value = (summary === 'best' ? best : d3[summary])(cell.trials, metric.of);
  return grid;
}

function moveFocus(event, grid, {row, column}) {
  if (!STEPS[event.key]) return;
  event.preventDefault();
  const [down, right] = STEPS[event.key];
  for (let steps = 1; steps < MAX_BANDS; steps++) {
    const cell = (grid[row + steps * down] || [])[column + steps * right];
    if (cell && cell.button) {
      cell.button.focus();
      return;
    }
  }
}

export function heatMap(selection) {
  const axes = chooseAxes(selection);
  if (!axes) return empty('This needs trials that differ in two parameters.');
  const {rows, columns, summary} = axes;
  const {metric} = selection;
  const grid = cellsOf(selection, axes);
  const filled = grid.flat().filter(({trials}) => trials.length > 0);
  if (filled.length === 0) return empty(`No finished trial has ${rows.name}, ${columns.name} and ${metric.name}.`);

  const colours = rankColours(metric, filled.map(({value}) => value));
  const best = filled.reduce((a, b) => (metric.loss(b.value) < metric.loss(a.value) ? b : a));
  const passes = (trial) => [rows, columns].every(({key, of}) => !view.filters.has(key) || passesFilter(view.filters.get(key), of(trial)));
  for (const cell of filled) {
    const filters = [[rows.key, rows.filterOfBands(cell.row)], [columns.key, columns.filterOfBands(cell.column)]];
    const isChosen = filters.every(([key, filter]) => JSON.stringify(view.filters.get(key)) === JSON.stringify(filter));
    const text = metric.format(cell.value, 4);
    const where = `${rows.describe(filters[0][1])}, ${columns.describe(filters[1][1])}`;
    const label = `${where}: ${summary} ${text} of ${countOf(cell.trials.length, 'trial')}`;
    cell.button = html('button', {
      class: `${cell === best ? 'best' : ''} ${cell.trials.some(passes) ? '' : 'unselected'}`,
      style: `background: ${colours.of(cell.value)}; color: ${textColourOn(colours.of(cell.value))}`,
      tabindex: cell === best ? 0 : -1,
      'data-tip': label,
      'aria-label': label,
      'aria-pressed': String(isChosen),
      'data-keep': `cell ${cell.row} ${cell.column}`,
      click: () => setFilters(...filters.map(([key, filter]) => [key, isChosen ? null : filter])),
      keydown: (event) => moveFocus(event, grid, cell),
    }, text);
  }
  const header = (axis, band, scope) => html('th', {scope, title: axis.bandLabel(band)}, axis.bandLabel(band));
  return [
    scrolling('heat', html('table', {class: 'heat'},
      html('thead', {},
        html('tr', {}, html('th'), html('th', {colspan: columns.bandCount}, columns.name)),
        html('tr', {}, html('th', {}, rows.name), grid[0].map(({column}) => header(columns, column, 'col')))),
      html('tbody', {}, grid.map((cells, row) => html('tr', {}, header(rows, row, 'row'),
        cells.map(({button, hasFailed}) => html('td', {}, button || (hasFailed && 'failed')))))))),
    note(colours.legend, 'Choose a cell to filter by it. ', selection.sweep.status.counts.pruned > 0 && 'Pruned trials count by their last value.'),
  ];
}
