import {figure} from 'format.js';

const MAX_LEVELS = 12;
const BANDS = 8;

// Whether they span orders of magnitude, and would crowd at the low end of a linear scale.
export function suitsLogScale(values) {
  const [low, high] = d3.extent(values);
  return low > 0 && high / low > 30 && d3.median(values) < high / 5;
}

// Sorts numbers first, by value, and then text.
export function compare(a, b) {
  const [x, y] = [parseFloat(a), parseFloat(b)];
  return Number.isNaN(x) - Number.isNaN(y) || x - y || d3.ascending(a, b);
}

// A filter is {values: [...]} or {range: [low, high]}.
export function passesFilter(filter, value) {
  if (value === null) return false;
  return filter.values ? filter.values.includes(value) : value >= filter.range[0] && value <= filter.range[1];
}

// One property of every trial: a parameter, a metric or a cost. With few distinct values it has `levels`;
// otherwise it has a continuous `scale`.
export class Column {
  // `of(trial)` is a finite number, a text, or null. `unit` and `alias` are for typed filters, which look for a
  // value anywhere within a column that `isProse`.
  constructor({isNumeric = true, format = figure, text, ...definition}, trials) {
    Object.assign(this, definition, {isNumeric, usualGoal: definition.goal, format: isNumeric ? format : String});
    this.text = text || ((trial) => (this.of(trial) === null ? '–' : this.format(this.of(trial))));
    const valuesOf = (some) => some.map(this.of).filter((value) => value !== null);
    const values = valuesOf(trials);
    this.isEmpty = values.length === 0;
    this.hasGaps = values.length < trials.length;
    // A failed trial's last value is no result, so it does not set a metric's scale.
    const results = this.goal ? valuesOf(trials.filter(({state}) => state !== 'failed')) : [];
    this.values = results.length > 0 ? results : values;
    this.chooseScale();
  }

  // Null restores the usual goal.
  setGoal(goal) {
    if (this.goal === (goal || this.usualGoal)) return;
    this.goal = goal || this.usualGoal;
    this.chooseScale();
  }

  chooseScale() {
    const distinct = [...new Set(this.values)];
    this.varies = distinct.length > 1;
    const losses = this.goal ? this.values.map((value) => this.loss(value)).sort(d3.ascending) : [];
    const upperQuartile = losses[Math.floor(0.75 * losses.length)];
    const range = upperQuartile - losses[0];
    this.outlierLimit = upperQuartile > losses[0] ? upperQuartile + 20 * Math.max(range, Math.abs(upperQuartile) / 10) : Infinity;
    if (!this.isNumeric || distinct.length <= (this.isParameter ? MAX_LEVELS : 1)) {
      this.levels = this.isNumeric ? distinct.sort(d3.ascending) : distinct;
      this.levelIndex = new Map(this.levels.map((level, index) => [level, index]));
    } else {
      const shown = this.values.filter((value) => !this.isOffScale(value));
      this.scale = (suitsLogScale(shown) ? d3.scaleLog() : d3.scaleLinear()).domain(d3.extent(shown)).clamp(true);
    }
  }

  // Whether a value is so much worse than the rest that it would flatten the chart. Charts draw it at their
  // edge.
  isOffScale(value) {
    return this.loss(value) > this.outlierLimit;
  }

  // The value's position on an axis, from 0 to 1.
  position(value) {
    if (!this.levels) return this.scale(value);
    return this.levels.length === 1 ? 0.5 : this.levelIndex.get(value) / (this.levels.length - 1);
  }

  // Several numbers make a range filter, since later trials may have values between the current levels.
  filterOfLevels(values) {
    if (values.length === 0) return null;
    return this.isNumeric && values.length > 1 ? {range: d3.extent(values)} : {values};
  }

  filterBetween(low, high) {
    if (this.levels) return this.filterOfLevels(this.levels.filter((each) => this.position(each) >= low && this.position(each) <= high));
    return {range: [low <= 0 ? -Infinity : this.scale.invert(low), high >= 1 ? Infinity : this.scale.invert(high)]};
  }

  // A band is one level, or one of several equal parts of the scale.
  get bandCount() {
    return this.levels ? this.levels.length : BANDS;
  }

  bandOf(value) {
    return this.levels ? this.levelIndex.get(value) : Math.max(0, Math.min(BANDS - 1, Math.floor(this.scale(value) * BANDS)));
  }

  bandLabel(band) {
    if (this.levels) return this.format(this.levels[band]);
    const [low, high] = this.scale.domain();
    const digits = high - low > Math.abs(high) / 2 ? 2 : 4;
    return [band, band + 1].map((edge) => this.format(this.scale.invert(edge / BANDS), digits)).join(' to ');
  }

  filterOfBands(first, last = first) {
    if (this.levels) return this.filterOfLevels(this.levels.slice(first, last + 1));
    return this.filterBetween(first / BANDS, last === BANDS - 1 ? 1 : (last + 1) / BANDS - 1e-9);
  }

  // The lowest and highest of this column's values that pass a filter; undefined if none does.
  extentOf(filter) {
    if (this.levels) {
      const passing = this.levels.filter((level) => passesFilter(filter, level));
      return passing.length === 0 ? undefined : [passing[0], passing[passing.length - 1]];
    }
    const [low, high] = filter.range || d3.extent(filter.values);
    const [min, max] = this.scale.domain();
    return low <= max && high >= min ? [Math.max(low, min), Math.min(high, max)] : undefined;
  }

  describe({values, range}) {
    if (values) return `${this.name} = ${values.map((value) => this.format(value)).join(', ')}`;
    const [low, high] = range.map((end) => this.format(end, this.levels ? 7 : 4));
    if (range[1] === Infinity) return range[0] === -Infinity ? `has ${this.name}` : `${this.name} ≥ ${low}`;
    return range[0] === -Infinity ? `${this.name} ≤ ${high}` : `${this.name} ${low} to ${high}`;
  }

  // The value with its sign set so that lower is better.
  loss(value) {
    return this.goal === 'maximize' ? -value : value;
  }
}
