const COMPARISONS = {
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '=': (a, b) => a === b,
};

function testFor(term, sweep) {
  const [, name, sign, operand] = /^(.+?)(<=|>=|!=|<|>|=)=?(.*)$/.exec(term) || [];
  const named = (each) => [each.name.replace(/ /g, '_'), each.key].some((word) => word.toLowerCase() === name);
  const column = name === 'seconds' ? sweep.fixed.seconds : sweep.columns.find(named);
  if (!column) {
    const columns = [sweep.fixed.number, sweep.fixed.state, sweep.fixed.cause, ...sweep.parameters];
    return (trial) => columns.some((each) => each.text(trial).toLowerCase().includes(term));
  }
  if (operand === '') return () => true;
  return (trial) => {
    const value = column.of(trial);
    if (value === null) return sign === '!=';
    if (column.isNumeric) return COMPARISONS[sign](value, Number(operand));
    return COMPARISONS[sign](column === sweep.fixed.state ? trial.state : value.toLowerCase(), operand);
  };
}

// A test of trials, from words such as `units>=128 adam`. All must hold.
export function searchFor(text, sweep) {
  const terms = text.toLowerCase().replace(/\s*([<>!=]+)\s*/g, '$1').split(/[\s,]+/);
  const tests = terms.filter((term) => term && term !== 'and').map((term) => testFor(term, sweep));
  return (trial) => tests.every((test) => test(trial));
}
