// The user's choices: the metric, the filters, the sorting and the page. They name columns by key, so they
// survive a live update of the data.

import {passesFilter} from 'column.js';
import {searchFor} from 'search.js';

const TOP_TRIALS = 5;
let redraw = () => {};

export const view = {metric: null, state: '', search: '', filters: new Map(), sort: null, page: 0, heat: {}};

export function onChange(listener) {
  redraw = listener;
}

export function change(settings) {
  Object.assign(view, {page: 0}, settings);
  redraw();
}

// Takes [key, filter] pairs. A filter of null removes it.
export function setFilters(...pairs) {
  change({filters: new Map([...new Map([...view.filters, ...pairs])].filter(([, filter]) => filter))});
}

// The trials that pass the filters, and the best of them. `candidates` are those that may be ranked.
export class Selection {
  constructor(sweep) {
    this.sweep = sweep;
    this.metric = sweep.column(view.metric) || sweep.metrics[0] || sweep.fixed.seconds;
    this.search = searchFor(view.search, sweep);
    this.trials = this.ignoring();
    // A pruned trial's value is from an earlier epoch, so it competes only where none has completed.
    const scored = (state) => this.trials.filter((trial) => trial.state === state && this.metric.of(trial) !== null);
    this.candidates = (scored('completed').length > 0 ? scored('completed') : scored('pruned'))
      .filter(({params}) => !sweep.infeasiblePoints.has(params.join('\n')));
    const points = new Set();
    const isBestOfItsPoint = ({params}) => !points.has(params.join('\n')) && points.add(params.join('\n'));
    this.topTrials = [...this.candidates].sort((a, b) => this.loss(a) - this.loss(b)).filter(isBestOfItsPoint).slice(0, TOP_TRIALS);
  }

  // The trials that pass the filters, ignoring the filters of these columns.
  ignoring(...keys) {
    const filters = [...view.filters].map(([key, filter]) => [this.sweep.column(key), filter])
      .filter(([column]) => column && !keys.includes(column.key));
    return this.sweep.trials.filter((trial) => (!view.state || trial.state === view.state) &&
      filters.every(([column, filter]) => passesFilter(filter, column.of(trial))) && this.search(trial));
  }

  loss(trial) {
    const value = this.metric.of(trial);
    return value === null ? Number.MAX_VALUE : this.metric.loss(value);
  }

  // For a tooltip.
  describe(trial) {
    const settings = this.sweep.parameters.filter((column) => column.of(trial) !== null).slice(0, 12);
    return `Trial ${trial.number}, ${trial.state}\n${this.metric.name} ${this.metric.text(trial)}\n` +
      settings.map((column) => `${column.name}=${column.text(trial)}`).join(' ');
  }
}
