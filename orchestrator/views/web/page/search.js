const COMPARISONS = {
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '=': (a, b) => a === b,
};

const SECONDS_IN = {ms: 1e-3, s: 1, m: 60, min: 60, h: 3600};

function numberIn(text) {
  const [, digits, unit] = /^(.*\d)(ms|s|m|min|h)$/.exec(text) || [];
  return unit ? Number(digits) * SECONDS_IN[unit] : Number(text);
}

function holds(value, sign, operand) {
  const text = value === null ? 'none' : String(value).toLowerCase();
  const [left, right] = [Number(text), numberIn(operand)];
  if (!Number.isNaN(left) && !Number.isNaN(right)) return COMPARISONS[sign](left, right);
  return ['=', '!='].includes(sign) && COMPARISONS[sign](text, operand);
}

function testFor(term, sweep) {
  const [, name, sign, operand] = /^(.+?)(<=|>=|!=|<|>|=)=?(.*)$/.exec(term) || [];
  const named = (each) => [each.name.replace(/ /g, '_'), each.key].some((word) => word.toLowerCase() === name);
  const column = sweep.columns.find(named) || (name === 'seconds' && sweep.fixed.seconds);
  if (!column) {
    const columns = [sweep.fixed.number, sweep.fixed.state, sweep.fixed.cause, ...sweep.parameters];
    return (trial) => [trial.error || '', ...columns.map((each) => each.text(trial))].some((text) => text.toLowerCase().includes(term));
  }
  const operands = operand.split(',').filter(Boolean);
  const valueOf = column === sweep.fixed.state ? (trial) => trial.state : column.of;
  return (trial) => operands.length === 0 || operands[sign === '!=' ? 'every' : 'some']((each) => holds(valueOf(trial), sign, each));
}

// Turns search terms such as `units>=128 adam` into a predicate on trials. Every term must hold.
export function searchFor(text, sweep) {
  const terms = text.toLowerCase().replace(/\s*([<>!=]+)\s*/g, '$1').split(/,?\s+/);
  const tests = terms.filter((term) => term && term !== 'and').map((term) => testFor(term, sweep));
  return (trial) => tests.every((test) => test(trial));
}
