// What the reader has chosen. It names columns by their keys, so it outlives each version of the data.

import {admits} from 'column.js';
import {searchFor} from 'search.js';

const LEADERS = 5;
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

// The trials that the choices leave, and the best of them.
export class Selection {
  constructor(sweep) {
    this.sweep = sweep;
    this.metric = sweep.column(view.metric) || sweep.metrics[0] || sweep.fixed.seconds;
    this.search = searchFor(view.search, sweep);
    this.trials = this.ignoring();
    // A pruned trial's value is from an earlier epoch, so it competes only where none has completed.
    const scored = (state) => this.trials.filter((trial) => trial.state === state && this.metric.of(trial) !== null);
    this.contenders = scored('completed').length > 0 ? scored('completed') : scored('pruned');
    const points = new Set();
    const isBestOfItsPoint = ({params}) => !points.has(params.join('\n')) && points.add(params.join('\n'));
    this.leaders = [...this.contenders].sort((a, b) => this.loss(a) - this.loss(b)).filter(isBestOfItsPoint).slice(0, LEADERS);
  }

  // As if these columns had no filter.
  ignoring(...keys) {
    const filters = [...view.filters].map(([key, filter]) => [this.sweep.column(key), filter])
      .filter(([column]) => column && !keys.includes(column.key));
    return this.sweep.trials.filter((trial) => (!view.state || trial.state === view.state) &&
      filters.every(([column, filter]) => admits(filter, column.of(trial))) && this.search(trial));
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
