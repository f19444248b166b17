// Formats numbers for people. A value that is missing or not finite becomes a dash.

const orDash = (format) => (value, ...rest) => (Number.isFinite(value) ? format(value, ...rest) : '–');

export const count = (number) => number.toLocaleString('en-US');
export const countOf = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const shorten = (text, maxLength) => (text.length > maxLength ? `${[...text].slice(0, maxLength - 1).join('')}…` : text);
export const dateTime = (utc) => new Date(utc).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'short'});

export const figure = orDash((value, digits = 5) => {
  if (digits >= 5 && Number.isSafeInteger(value) && (Math.abs(value) < 1e7 || value % 1e5 !== 0)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e7) ? rounded.toExponential() : String(rounded);
});

export const duration = orDash((seconds) => {
  if (seconds === 0) return '0';
  if (seconds < 1) return `${figure(seconds * 1000, 3)} ms`;
  if (seconds < 120) return `${figure(seconds, 3)} s`;
  return seconds < 7200 ? `${figure(seconds / 60, 3)} min` : `${figure(seconds / 3600, 3)} h`;
});

export const mebibytes = orDash((size) => (size < 1e4 ? `${figure(size, size < 1e3 ? 3 : 4)} MiB` : `${figure(size / 1024, 3)} GiB`));
