// Checks the syntax of style sheets, and each value against its property.
/* eslint-env node */

const {readFileSync} = require('fs');
const {lexer, parse, walk} = require('css-tree');

for (const file of process.argv.slice(2)) {
  const complain = (line, message) => {
    console.error(`${file}:${line}: ${message}`);
    process.exitCode = 1;
  };
  const sheet = parse(readFileSync(file, 'utf8'), {positions: true, onParseError: ({line, message}) => complain(line, message)});
  walk(sheet, ({type, property, value, loc}) => {
    if (type !== 'Declaration' || property.startsWith('--')) return;
    const {error} = lexer.matchProperty(property, value);
    // Its grammar cannot look into these two functions.
    if (error && !/\b(var|min)\(/.test(error.message)) complain(loc.start.line, `${property}: ${error.message}`);
  });
}
