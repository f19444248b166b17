// Parses a typed filter, such as `64<=units<=256 and (adam or lr<1e-3)`.

import {comparison, couldBeValueOf, FilterError, numberIn, UNIT, wordTest} from 'search_terms.js';

const MAX_LENGTH = 2000;
const MAX_DEPTH = 20;
const TOKEN = /"([^"]*)"|'([^']*)'|[“‘]([^”’]*)[”’]|([<>!=]=|<>|=[<>]|[<>=≤≥≠])|(&&?|\|\|?|[(),;])|(\[[^\]]*\]|[^\s<>=!≤≥≠&|(),;"]+)|\S/g;
const SAME_AS = {'==': '=', '<>': '!=', '≠': '!=', '≤': '<=', '=<': '<=', '≥': '>=', '=>': '>=', '&&': 'and', '&': 'and', ';': 'and',
  '||': 'or', '|': 'or', '!': 'not'};
const KEYWORDS = ['and', 'or', 'not', 'in'];
const SQL_WORDS = ['is', 'like', 'between'];

// Each token has a `kind`: "value", "sign", or else its own text.
function tokensOf(text) {
  const tokens = [];
  for (const match of text.matchAll(TOKEN)) {
    const [written, double, single, curly, sign, , word] = match;
    const place = {start: match.index, end: match.index + written.length};
    const quoted = [double, single, curly].find((each) => each !== undefined);
    const last = tokens[tokens.length - 1];
    if (quoted !== undefined) {
      tokens.push({kind: 'value', text: quoted, isQuoted: true, ...place});
    } else if (word && UNIT.test(word) && last && last.kind === 'value' && numberIn(last.text) !== null) {
      Object.assign(last, {text: last.text + word, end: place.end});  // as in "14 MiB"
    } else if (word && !KEYWORDS.includes(word.toLowerCase())) {
      tokens.push({kind: 'value', text: word, ...place});
    } else {
      const meaning = SAME_AS[written] || written.toLowerCase();
      tokens.push({kind: sign ? 'sign' : meaning, text: meaning, ...place});
    }
  }
  return [...tokens, {kind: 'end', start: text.length, end: text.length}];
}

// Each method that reads a part returns its test of a trial.
class Parser {
  constructor(text, sweep) {
    Object.assign(this, {tokens: tokensOf(text), at: 0, sweep, remarks: []});
  }

  peek(ahead = 0) {
    return this.tokens[Math.min(this.at + ahead, this.tokens.length - 1)];
  }

  take(...kinds) {
    return kinds.includes(this.peek().kind) && this.tokens[this.at++];
  }

  expect(kind, problem) {
    const token = this.take(kind);
    if (token) return token;
    throw new FilterError(problem, this.peek().kind === 'end' ? this.peek(-1) : this.peek());
  }

  whole() {
    const test = this.alternatives(0);
    this.expect('end', 'this has no "(" to close');
    return test;
  }

  alternatives(depth) {
    const tests = [this.terms(depth)];
    while (this.take('or')) tests.push(this.terms(depth));
    return (trial) => tests.some((test) => test(trial));
  }

  terms(depth) {
    const tests = [];
    do {
      tests.push(this.term(depth));
      this.take(',');
    } while (this.take('and') || !['or', ')', 'end'].includes(this.peek().kind));
    return (trial) => tests.every((test) => test(trial));
  }

  term(depth) {
    if (depth > MAX_DEPTH) throw new FilterError(`a filter nests at most ${MAX_DEPTH} deep`, this.peek());
    if (this.take('not')) {
      const test = this.term(depth + 1);
      return (trial) => !test(trial);
    }
    if (this.take('(')) {
      const test = this.alternatives(depth + 1);
      this.expect(')', 'a ")" is missing');
      return test;
    }
    const first = this.expect('value', 'a condition such as name=value is missing here');
    const sql = [first, this.peek()].find(({text, isQuoted}) => !isQuoted && SQL_WORDS.includes(String(text).toLowerCase()));
    if (sql) throw new FilterError('write name=none, 1<=name<=9, or put words to look for in quotes', sql);
    if (this.peek().kind === 'in' || (this.peek().kind === 'not' && this.peek(1).kind === 'in')) return this.membership(first);
    if (this.peek().kind === 'sign') return this.comparisons(first);
    return wordTest(first, this.sweep, this.remarks);
  }

  membership(name) {
    const sign = this.take('not') ? '!=' : '=';
    this.take('in');
    this.expect('(', 'write a list as in (1, 2)');
    const values = [];
    do values.push(this.expect('value', 'a value is missing here'));
    while (this.take(','));
    this.expect(')', 'a ")" is missing');
    return comparison(name, sign, values, this.sweep, this.remarks);
  }

  // One comparison, or a chain such as 64<=units<=256.
  comparisons(first) {
    const tests = [];
    let [name, left] = [first, first];
    for (let sign = this.take('sign'); sign; sign = this.take('sign')) {
      const values = [this.expect('value', `a value must follow ${sign.text}; put one that has signs or spaces in quotes`)];
      const isList = ['=', '!='].includes(sign.text);
      const isValueAt = (ahead) => this.peek(ahead).kind === 'value' && !['sign', 'in'].includes(this.peek(ahead + 1).kind);
      while (this.peek().kind === ',' && isValueAt(1) && (isList || numberIn(this.peek(1).text) !== null)) {
        if (!isList) throw new FilterError(`${sign.text} takes one number, with a point for decimals`, values[0], this.peek(1));
        this.take(',');
        values.push(this.take('value'));
      }
      tests.push(comparison(left, sign.text, values, this.sweep, this.remarks));
      [name, left] = [left, values[0]];
      const next = ['or', 'and'].includes(this.peek().kind) ? 1 : 0;
      if (isValueAt(next) && couldBeValueOf(name, this.peek(next), this.sweep)) {
        throw new FilterError('put a comma between the values of a list', values[values.length - 1], this.peek(next));
      }
    }
    return (trial) => tests.every((test) => test(trial));
  }
}

// Returns {test, remarks, problem}. With a `problem`, which is a FilterError, every trial passes.
export function searchFor(text, sweep) {
  if (!text.trim()) return {test: () => true, remarks: []};
  try {
    if (text.length > MAX_LENGTH) throw new FilterError(`a filter has at most ${MAX_LENGTH} characters`, {start: 0, end: 0});
    const parser = new Parser(text, sweep);
    return {test: parser.whole(), remarks: parser.remarks};
  } catch (problem) {
    if (!(problem instanceof FilterError)) throw problem;
    return {test: () => true, remarks: [], problem};
  }
}
