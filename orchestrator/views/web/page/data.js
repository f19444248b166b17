// Decodes the page's data, and builds the columns that the charts and the table use.

import {Column} from 'column.js';
import {duration, mebibytes} from 'format.js';

const orNull = (value) => (Number.isFinite(value) ? value : null);

// [[epoch or step, value], ...], where a value that was not finite is null.
export function curveOf(trial, series) {
  const [values, epochs] = trial.curves[series] || [[]];
  return values.map((value, index) => [epochs ? epochs[index] : index + 1, value]);
}

function parameterColumn({name, numeric}, index) {
  const textOf = (trial) => trial.params[index];
  return {
    key: `params.${name}`,
    name,
    isParameter: true,
    isNumeric: numeric,
    of: (trial) => (numeric && textOf(trial) !== null ? Number(textOf(trial)) : textOf(trial)),
    text: (trial) => (textOf(trial) === null ? '–' : textOf(trial)),
  };
}

function metricColumn({name, goal, axis}, series) {
  const last = ({curves}) => (curves[series] ? curves[series][0][curves[series][0].length - 1] : null);
  // The first series is the objective, which may be a trial's best value and not its last.
  const objective = (trial) => (trial.objective === null ? last(trial) : trial.objective);
  const atScoredEpoch = (trial) => (trial.best ? trial.best.values[series] : last(trial));
  const of = series === 0 ? objective : atScoredEpoch;
  return {key: `metrics.${name}`, name, alias: series === 0 && 'objective', goal, axis, series, of};
}

function peakMemory({attempts}) {
  return orNull(d3.max(attempts.filter(({discarded}) => !discarded), (attempt) => attempt.peak_rss_bytes) / 2 ** 20);
}

// A running trial's stored time is that of its earlier attempts. Returns the trials whose time still grows.
function addRunningTimes({trials, status, writtenAt}) {
  const running = status.state === 'running' ? trials.filter(({state}) => state === 'running') : [];
  for (const trial of running) {
    trial.seconds += Math.max(0, (new Date(writtenAt) - new Date(trial.attempts[trial.attempts.length - 1].started_at)) / 1000);
    trial.secondsWhenWritten = trial.seconds;
  }
  return status.suspended ? [] : running;
}

function constantColumn([name, text]) {
  return {key: `params.${name}`, name, isParameter: true, isNumeric: false, of: () => text};
}

function addColumns(sweep) {
  const column = (definition) => new Column(definition, sweep.trials);
  const fixed = (name, of, more) => column({key: name, name, of, ...more});
  const causeOf = ({findings}) => (findings.length > 0 ? findings[0].cause : null);
  sweep.parameters = sweep.parameters.map(parameterColumn).map(column);
  sweep.metrics = sweep.series.filter(({goal}) => goal).map(metricColumn).map(column);
  sweep.fixed = {
    number: fixed('trial', (trial) => trial.number, {format: (number) => String(Math.round(number))}),
    state: fixed('state', ({state, reason}) => (reason ? `${state} (${reason})` : state), {isNumeric: false}),
    epochs: fixed('epochs', (trial) => trial.epochs),
    bestEpoch: fixed('best epoch', (trial) => (trial.best && trial.best.step === null ? trial.best.epoch : null)),
    bestStep: fixed('best step', (trial) => trial.best && trial.best.step),
    seconds: fixed('time', (trial) => trial.seconds, {format: duration, unit: 'seconds', alias: 'seconds'}),
    epochTime: fixed('per epoch', (trial) => trial.epochSeconds, {format: duration, unit: 'seconds'}),
    memory: fixed('memory', peakMemory, {format: mebibytes, unit: 'mebibytes'}),
    error: fixed('error', (trial) => trial.error || null, {isNumeric: false, isProse: true}),
    note: fixed('note', (trial) => trial.note || null, {isNumeric: false, isProse: true}),
    cause: fixed('disturbed', causeOf, {isNumeric: false}),
  };
  sweep.columns = [...sweep.parameters, ...sweep.metrics, ...Object.values(sweep.fixed)];
  sweep.searchable = [...sweep.columns, ...Object.entries(sweep.constants).map(constantColumn).map(column)];
  sweep.column = (key) => sweep.columns.find((each) => each.key === key);
}

// Reads what views/web/page_data.cpp writes.
export async function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const sweep = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('deflate-raw'))).json();

  sweep.byNumber = new Map(sweep.trials.map((trial) => [trial.number, trial]));
  for (const trial of sweep.trials) trial.findings = [];
  sweep.timedTrials = addRunningTimes(sweep);
  sweep.findings = sweep.doctor.findings.filter(({trials}) => trials.some((number) => sweep.byNumber.has(number)));
  sweep.findings.sort((a, b) => b.ratio - a.ratio);
  for (const finding of sweep.findings) {
    finding.trials = finding.trials.filter((number) => sweep.byNumber.has(number));
    for (const number of finding.trials) sweep.byNumber.get(number).findings.push(finding);
  }
  sweep.infeasiblePoints = new Set(sweep.trials.filter(({infeasible}) => infeasible).map(({params}) => params.join('\n')));
  addColumns(sweep);
  return sweep;
}
