// The summary cards at the top of the page: the best trial, the counts and the slowdowns. Filters do not
// affect them.

import {byId, empty, html, note, setChildren, stateKey} from 'dom.js';
import {count, countOf, dateTime, duration, figure, shorten} from 'format.js';
import {commandOf, describeSources, findingDetails, settingsOf, sweepCommand, trialLink} from 'trial_parts.js';

const MAX_FINDINGS = 30;
const MAX_RUNNING = 8;
const MAX_FAILURE_GROUPS = 3;
const headline = (value, ...words) => html('p', {class: 'figure'}, html('b', {}, value), ' ', words);

function withoutBest(sweep) {
  const failed = sweep.trials.find(({state}) => state === 'failed');
  if (!failed || sweep.status.counts.completed > 0) {
    if (sweep.trials.length === 0) return empty('No trial has started yet.');
    if (sweep.status.infeasible > 0) return empty('No completed trial meets the constraints.');
    return empty(sweep.status.counts.completed > 0 ? 'No trial has reported a metric to rank by.' : 'No trial has completed yet.');
  }
  return [
    html('p', {}, 'No trial has completed. The first to fail was ', trialLink(failed.number, 'failure'), ':'),
    html('p', {class: 'error'}, failed.error),
  ];
}

function bestTrial(sweep) {
  if (sweep.leaders.length === 0) return withoutBest(sweep);
  const {trials, value, spread} = sweep.leaders[0];
  const trial = sweep.byNumber.get(trials[0]);
  const sources = describeSources([trial], sweep.metric, sweep);
  const mean = trials.length > 1 && ` and its repeats: the mean of ${trials.length}, with a standard deviation of ${figure(spread, 2)}`;
  return [
    headline(figure(value, 6), `${sweep.metric} in `, trialLink(trial.number, 'best'), mean),
    trial.note && html('p', {class: 'user-note'}, trial.note),
    settingsOf(trial, sweep),
    commandOf(trial, 'best'),
    note(!sweep.isWatched && [sweepCommand(`rerun ${trial.number}`, sweep), ' runs it with the same seed and environment. '],
      sources && `Its ${sweep.metric} is ${sources}. `,
      sweep.status.constraints.length > 0 && trial.state === 'completed' && `It meets ${sweep.status.constraints.join('; ')}. `,
      !sweep.status.metric && `The sweep file names no metric, so this page ranks by ${sweep.metric}. `,
      trial.state === 'pruned' && 'No trial has completed; this one was pruned. ', trial.state !== 'pruned' && sweep.hint),
    sweep.status.advice.map((text) => note(text)),
  ];
}

function failureGroups(failures) {
  const line = ({error, trials}) => note(trialLink(trials[0], 'error', `${count(trials.length)} failed`), `: ${shorten(error, 120)}`);
  return [failures.slice(0, MAX_FAILURE_GROUPS).map(line),
    failures.length > MAX_FAILURE_GROUPS && note(`The table has ${countOf(failures.length - MAX_FAILURE_GROUPS, 'further error')}.`)];
}

function counts({status, trials, hasOutdated}) {
  const states = ['completed', 'pruned', 'failed', 'running', 'interrupted', 'queued', 'pending']
    .filter((state) => status.counts[state] > 0);
  const running = trials.filter(({state}) => state === 'running');
  return [
    headline(count(status.total), status.total === 1 ? 'trial' : 'trials', status.open_ended && ' so far'),
    html('div', {class: 'states'}, states.map((state) => html('i', {class: state, style: `flex: ${status.counts[state]}`}))),
    states.map((state) => html('p', {}, stateKey(state), `${count(status.counts[state])} ${state}`)),
    running.length > 0 && note('Running: ', running.slice(0, MAX_RUNNING).map(({number}) => [trialLink(number, 'running'), ' ']),
      running.length > MAX_RUNNING && '…'),
    status.infeasible > 0 && note(`${count(status.infeasible)} infeasible, by ${status.constraints.join('; ')}.`),
    failureGroups(status.failures),
    note(`${countOf(d3.sum(trials, (trial) => trial.epochs), 'epoch')}, and ${duration(d3.sum(trials, (trial) => trial.seconds))} of trial time. `,
      status.outdated > 0 && `${count(status.outdated)} outside the present space: ${hasOutdated ? 'included' : 'left out; --all includes them'}.`),
  ];
}

function doctor(sweep) {
  const {findings, examined, doctor: {notes, missing_sensors: missing}} = sweep;
  if (!examined) return empty('No trial has a timed epoch to examine.');
  const remarks = [...notes, ...(missing.length > 0 ? [`Not measured: ${missing.join(', ')}.`] : [])];
  return [
    findings.length === 0 ? headline('None', `found in ${examined}`)
      : headline(count(findings.length), findings.length === 1 ? 'finding' : 'findings, worst first'),
    html('div', {class: 'findings', 'data-keep': 'findings'},
      findings.slice(0, MAX_FINDINGS).map((finding) => findingDetails(finding, sweep, 'doctor')),
      findings.length > MAX_FINDINGS && note(sweepCommand('doctor', sweep), ' has the rest.'),
      remarks.length > 0 && html('details', {'data-keep': 'notes'},
        html('summary', {class: 'faint', 'data-keep': 'notes summary'}, countOf(remarks.length, 'note')),
        remarks.map((text) => html('p', {}, text)))),
  ];
}

export function drawSummary(sweep) {
  const {method, state, suspended} = sweep.status;
  const activity = `${sweep.isWatched ? 'watched runs' : `${method} search`}, ${suspended ? 'suspended' : state}`;
  setChildren(byId('subtitle'), [sweep.description, activity, `as of ${dateTime(sweep.writtenAt)}`].filter(Boolean).join(' · '));
  setChildren(byId('best'), html('h2', {}, sweep.tradeOffs ? `Best ${sweep.metric}` : 'Best trial'), bestTrial(sweep),
    sweep.doctor.warnings.map((warning) => html('p', {class: 'alarm'}, warning)));
  setChildren(byId('counts'), html('h2', {}, 'The sweep'), counts(sweep));
  setChildren(byId('doctor'), html('h2', {}, 'Slowdowns'), doctor(sweep));
}
