import {passesFilter} from 'column.js';
import {searchFor} from 'search.js';
import {view} from 'view.js';

const TOP_TRIALS = 5;

// The trials that pass the filters, and the best of them. `candidates` are those that may be ranked.
export class Selection {
  constructor(sweep) {
    this.sweep = sweep;
    const rankable = [...sweep.metrics, sweep.fixed.seconds];
    this.metric = rankable.find(({key}) => key === view.metric) || rankable[0];
    for (const column of rankable) column.setGoal(column === this.metric && ['minimize', 'maximize'].includes(view.goal) ? view.goal : null);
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
      filters.every(([column, filter]) => passesFilter(filter, column.of(trial))) && this.search.test(trial));
  }

  loss(trial) {
    const value = this.metric.of(trial);
    return value === null ? Number.MAX_VALUE : this.metric.loss(value);
  }

  // For the chosen metric, most important first; undefined if the page has no estimate for it.
  get importance() {
    const {importances, fixed} = this.sweep;
    if (this.metric !== fixed.seconds) return importances.find(({metric}) => metric === this.metric.name);
    const [{time, parameters, notes}] = importances;
    return {time, parameters: [...parameters].sort((a, b) => b.time_share - a.time_share), notes: notes.slice(1)};
  }

  // For a tooltip.
  describe(trial) {
    const settings = this.sweep.parameters.filter((column) => column.of(trial) !== null).slice(0, 12);
    return `Trial ${trial.number}, ${trial.state}\n${this.metric.name} ${this.metric.text(trial)}\n` +
      settings.map((column) => `${column.name}=${column.text(trial)}`).join(' ');
  }
}
