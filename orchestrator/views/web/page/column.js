import {figure} from 'format.js';

const MOST_LEVELS = 12;
const BANDS = 8;

// Whether they span orders of magnitude, and would crowd at the low end of a linear scale.
export function suitsLogScale(values) {
  const [low, high] = d3.extent(values);
  return low > 0 && high / low > 30 && d3.median(values) < high / 5;
}

// Numbers by value, then texts.
export function compare(a, b) {
  const [x, y] = [parseFloat(a), parseFloat(b)];
  return Number.isNaN(x) - Number.isNaN(y) || x - y || d3.ascending(a, b);
}

// A filter is {values: [...]} or {range: [low, high]}.
export function admits(filter, value) {
  if (value === null) return false;
  return filter.values ? filter.values.includes(value) : value >= filter.range[0] && value <= filter.range[1];
}

// One property of every trial: a parameter, a metric or a cost.
export class Column {
  // `of(trial)` is a finite number, a text, or null.
  constructor({key, name, of, isNumeric = true, isParameter = false, format = figure, text, goal, series}, trials) {
    Object.assign(this, {key, name, of, isNumeric, isParameter, goal, series});
    this.format = isNumeric ? format : String;
    this.text = text || ((trial) => (of(trial) === null ? '–' : this.format(of(trial))));
    const values = trials.map(of).filter((value) => value !== null);
    const distinct = [...new Set(values)];
    this.isEmpty = values.length === 0;
    this.hasGaps = values.length < trials.length;
    this.varies = distinct.length > 1;
    const losses = goal ? values.map((value) => this.loss(value)).sort(d3.ascending) : [];
    const usual = losses[Math.floor(0.75 * losses.length)];
    this.fence = usual > losses[0] ? usual + 20 * Math.max(usual - losses[0], Math.abs(usual) / 10) : Infinity;
    if (!isNumeric || distinct.length <= (isParameter ? MOST_LEVELS : 1)) {
      this.levels = isNumeric ? distinct.sort(d3.ascending) : distinct;
      this.levelIndex = new Map(this.levels.map((level, index) => [level, index]));
    } else {
      const shown = values.filter((value) => !this.isOffScale(value));
      this.scale = (suitsLogScale(shown) ? d3.scaleLog() : d3.scaleLinear()).domain(d3.extent(shown)).clamp(true);
    }
  }

  // So much worse than the rest that it would flatten them. Charts draw it at their edge.
  isOffScale(value) {
    return this.loss(value) > this.fence;
  }

  // From 0 to 1.
  position(value) {
    if (!this.levels) return this.scale(value);
    return this.levels.length === 1 ? 0.5 : this.levelIndex.get(value) / (this.levels.length - 1);
  }

  // Numbers make a range, since later trials may fall between today's levels.
  filterOfLevels(values) {
    if (values.length === 0) return null;
    return this.isNumeric && values.length > 1 ? {range: d3.extent(values)} : {values};
  }

  filterBetween(low, high) {
    if (this.levels) return this.filterOfLevels(this.levels.filter((each) => this.position(each) >= low && this.position(each) <= high));
    return {range: [low <= 0 ? -Infinity : this.scale.invert(low), high >= 1 ? Infinity : this.scale.invert(high)]};
  }

  // Bands are its levels, or equal stretches of its scale.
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

  // The lowest and highest of our own values that pass a filter; undefined if none does.
  extentOf(filter) {
    if (this.levels) {
      const passing = this.levels.filter((level) => admits(filter, level));
      return passing.length === 0 ? undefined : [passing[0], passing[passing.length - 1]];
    }
    const [low, high] = filter.range || d3.extent(filter.values);
    const [least, most] = this.scale.domain();
    return low <= most && high >= least ? [Math.max(low, least), Math.min(high, most)] : undefined;
  }

  describe({values, range}) {
    if (values) return `${this.name} = ${values.map((value) => this.format(value)).join(', ')}`;
    const [low, high] = range.map((end) => this.format(end, this.levels ? 7 : 4));
    if (range[1] === Infinity) return range[0] === -Infinity ? `has ${this.name}` : `${this.name} ≥ ${low}`;
    return range[0] === -Infinity ? `${this.name} ≤ ${high}` : `${this.name} ${low} to ${high}`;
  }

  // Lower is better.
  loss(value) {
    return this.goal === 'maximize' ? -value : value;
  }
}
