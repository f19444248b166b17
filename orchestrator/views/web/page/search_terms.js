// What the terms of a typed filter mean. A term that could be misread throws a FilterError.

const NUMBER = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([a-z]*)$/i;
const UNITS = {
  seconds: {ms: 1e-3, s: 1, sec: 1, m: 60, min: 60, h: 3600, d: 86400},
  mebibytes: {kib: 2 ** -10, mib: 1, gib: 2 ** 10, tib: 2 ** 20, kb: 1e3 / 2 ** 20, mb: 1e6 / 2 ** 20, gb: 1e9 / 2 ** 20, m: 1, g: 2 ** 10},
};
const MISSING = ['none', 'null', 'nan', '–'];
const ORDERS = {'<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b};
const MIRRORED = {'<': '>', '<=': '>=', '>': '<', '>=': '<=', '=': '=', '!=': '!='};

export const UNIT = /^(ms|s|sec|min|h|[kmgt]i?b)$/i;

// `start` and `end` mark the place in the filter's text.
export class FilterError extends Error {
  constructor(message, first, last = first) {
    super(message);
    Object.assign(this, {start: first.start, end: last.end});
  }
}

// Null unless the text is a number, alone or with a unit of this kind.
export function numberIn(text, kind) {
  const [, digits, unit] = NUMBER.exec(text) || [];
  const factor = unit ? new Map(Object.entries(UNITS[kind] || {})).get(unit.toLowerCase()) : 1;
  return digits && factor ? Number(digits) * factor : null;
}

const simplified = (text) => text.toLowerCase().replace(/[\s_]+/g, '');

function columnNamed(token, sweep) {
  const namesOf = ({key, name, alias}) => [key, name, alias || name, ...(key.includes('.') ? [] : [`trial.${name}`])];
  const withName = (same) => sweep.searchable.filter((column) => namesOf(column).some((name) => same(name) === same(token.text)));
  const exact = withName(String);
  const [column, ...others] = exact.length > 0 ? exact : withName(simplified);
  const rival = others.find((other) => !other.isEmpty && sweep.trials.some((trial) => other.of(trial) !== column.of(trial)));
  if (!rival) return column;
  if (column.isEmpty) return rival;
  const [one, other] = [column, rival].map(({key}) => (key.includes('.') ? key : `trial.${key.replace(/ /g, '_')}`));
  throw new FilterError(`two columns have this name; write ${one} or ${other}`, token);
}

// The fewest insertions, deletions and substitutions.
function editDistance(a, b) {
  let row = d3.range(b.length + 1);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    row = next;
  }
  return row[b.length];
}

function unknownName(token, sweep) {
  const names = sweep.searchable.filter(({isEmpty}) => !isEmpty).map(({name}) => name.replace(/ /g, '_'));
  const distance = (name) => editDistance(simplified(name), simplified(token.text));
  const [nearest] = [...names].sort((a, b) => distance(a) - distance(b));
  const isNear = distance(nearest) <= Math.min(2, token.text.length / 2);
  return new FilterError(`no column has this name; ${isNear ? `did you mean ${nearest}?` : `there are ${names.join(', ').slice(0, 400)}`}`, token);
}

const valueOf = (column, trial) => (column.key === 'state' ? trial.state : column.of(trial));
const asNumber = (value) => (typeof value === 'string' ? numberIn(value) : value);

function requireNumber(column, token) {
  const number = numberIn(token.text, column.unit);
  if (number !== null) return number;
  const example = {seconds: ', or a time such as 90s or 2h', mebibytes: ', or a size such as 14MiB'}[column.unit] || '';
  throw new FilterError(`this must be a number${example}`, token);
}

function equalityTest(column, token, sweep) {
  const wanted = simplified(token.text);
  const textOf = (trial) => (column.isParameter ? column.text(trial) : String(valueOf(column, trial)));
  const isExact = (trial) => textOf(trial) === token.text;
  if (MISSING.includes(wanted)) return (trial) => valueOf(column, trial) === null || ['none', wanted].includes(simplified(textOf(trial)));
  if (column.isProse) return (trial) => (column.of(trial) || '').toLowerCase().includes(token.text.toLowerCase());
  const number = column.isNumeric ? requireNumber(column, token) : numberIn(token.text);
  if (number !== null && !(column.isParameter && Math.abs(number) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(token.text))) {
    // A figure may have been copied from the table, which rounds it.
    const shown = (trial) => numberIn(column.text(trial).replace(' ', ''), column.unit);
    return (trial) => asNumber(valueOf(column, trial)) === number || (column.isNumeric && !column.isParameter && shown(trial) === number);
  }
  return sweep.trials.some(isExact) ? isExact : (trial) => simplified(textOf(trial)) === wanted;
}

function orderTest(column, name, sign, right) {
  if (!column.isNumeric && !column.levels.some((level) => asNumber(level) !== null)) {
    throw new FilterError('this column holds text, so compare it with = or !=', name);
  }
  return (trial) => {
    const [a, b] = [asNumber(column.of(trial)), right(trial)];
    return a !== null && b !== null && ORDERS[sign](a, b);
  };
}

// `left` and `values` are tokens. Either side may name the column.
export function comparison(left, sign, values, sweep, remarks) {
  const [right] = values;
  const column = columnNamed(left, sweep);
  if (!column) {
    const startsAsNumber = /^[-+.\d]/.test(left.text);
    if (startsAsNumber && values.length === 1 && columnNamed(right, sweep)) return comparison(right, MIRRORED[sign], [left], sweep, remarks);
    throw unknownName(startsAsNumber ? right : left, sweep);
  }
  if (ORDERS[sign]) {
    const other = numberIn(right.text, column.unit) === null && columnNamed(right, sweep);
    const number = other ? null : requireNumber(column, right);
    return orderTest(column, left, sign, (trial) => (other ? asNumber(other.of(trial)) : number));
  }
  const tests = values.map((token) => equalityTest(column, token, sweep));
  const unmatched = values.filter((_, index) => !sweep.trials.some(tests[index]));
  if (unmatched.length > 0) remarks.push(`No trial has ${column.name}=${unmatched.map(({text}) => text).join(',')}.`);
  return (trial) => tests.some((test) => test(trial)) === (sign === '=');
}

export function couldBeValueOf(name, token, sweep) {
  const column = columnNamed(name, sweep);
  return numberIn(token.text) !== null || Boolean(column && !column.isNumeric && column.levels.includes(token.text));
}

// A word by itself is looked for in a trial's texts. A number must be its own, or a parameter's whole value.
export function wordTest(token, sweep, remarks) {
  const {number, state, cause, error, note} = sweep.fixed;
  const wanted = token.isQuoted ? null : numberIn(token.text);
  const hasWord = (column, trial) => column.of(trial) !== null && column.text(trial).toLowerCase().includes(token.text.toLowerCase());
  const flag = sweep.parameters.find((column) => column.name === token.text && !column.isNumeric && column.levels.includes('True'));
  if (flag) return (trial) => flag.of(trial) === 'True';
  const hasValue = (trial) => sweep.parameters.some((column) => simplified(column.text(trial)) === simplified(token.text));
  if (wanted === null && sweep.trials.some(hasValue)) return hasValue;  // so that adam is not adamw
  const test = wanted === null
    ? (trial) => [state, cause, error, note, ...sweep.parameters].some((column) => hasWord(column, trial))
    : (trial) => [number, ...sweep.parameters].some((column) => asNumber(column.of(trial)) === wanted);
  if (!sweep.trials.some(test)) remarks.push(`No trial has “${token.text}” in its settings, state, error or note. Compare as in name>=2.`);
  return test;
}
