// The dialog for one trial.

import {Chart} from 'chart.js';
import {colour, seriesColour} from 'colours.js';
import {tickBox} from 'compare.js';
import {curveOf} from 'data.js';
import {byId, colourKey, html, note, scrolling, setChildren, stateKey} from 'dom.js';
import {flameGraphOf} from 'flame_graph.js';
import {count, countOf, dateTime, duration, figure, mebibytes} from 'format.js';
import {logOf} from 'trial_log.js';
import {commandOf, describeSources, findingDetails, settingsOf, sweepCommand} from 'trial_parts.js';
import {update, view} from 'view.js';

const DASHES = ['none', '7 4', '1 4'];

const closeTrial = () => update({trial: null});
let shownTrial = null;

export function connectTrialDialog() {
  const dialog = byId('trial');
  // The browser closes it by itself on Escape. The event comes late, when another trial may be open.
  dialog.addEventListener('close', () => !dialog.open && shownTrial !== null && closeTrial());
  dialog.addEventListener('cancel', closeTrial);
  dialog.addEventListener('click', ({target}) => target === dialog && closeTrial());
}

// Groups the trial's metrics, or its costs, into panels of lines that share a pair of axes.
function panelsOf(trial, sweep, isCost) {
  const panels = new Map();
  for (const [series, {name, panel, goal, axis}] of sweep.series.entries()) {
    if (!trial.curves[series] || !goal !== isCost) continue;
    const key = `${axis} ${panel}`;
    panels.set(key, [...(panels.get(key) || []), {name, panel, axis, points: curveOf(trial, series)}]);
  }
  // Sort validation last, so that training and validation have the same colours in every panel.
  for (const lines of panels.values()) lines.sort((a, b) => d3.ascending(a.name.includes('val'), b.name.includes('val')));
  const all = [...panels.values()].map((lines) => ({title: lines[0][lines.length === 1 ? 'name' : 'panel'], axis: lines[0].axis, lines, isCost}));
  // Among curves by step, the epoch's copy of the step number shows nothing.
  return all.filter(({title}) => title !== 'step' || all.every(({axis}) => axis === 'epoch'));
}

function drawPanel(host, {title, axis, lines, isCost}, trial) {
  const findings = trial.findings.filter(({kind}) => kind !== 'across_trials');
  const points = lines.flatMap((line) => line.points);
  const chart = new Chart(host.clientWidth, {
    height: 190,
    description: `${title} by ${axis}`,
    x: {values: points.map(([epoch]) => epoch), label: axis, isInteger: true},
    y: {values: points.map(([, value]) => value).filter(Number.isFinite), label: title, fromZero: isCost},
  });
  const [bottom, top] = chart.y.range();
  const [left, right] = chart.x.range();
  for (const {epoch, last_epoch: last} of isCost ? findings.filter(({unit}) => unit === axis) : []) {
    const [from, to] = [epoch - 0.5, last + 0.5].map((edge) => Math.max(left, Math.min(right, chart.x(edge))));
    chart.add('rect', {fill: colour('alarm'), opacity: 0.12, x: from, width: to - from, y: top, height: bottom - top});
  }
  const legend = lines.map(({name, points: line}, index) => {
    const stroke = seriesColour([1, 0, 2, 3, 4][index % 5]);
    const last = line[line.length - 1];
    chart.addLine(line, stroke, d3.curveLinear, {'stroke-dasharray': DASHES[index % DASHES.length]});
    if (last[1] !== null) chart.addMarker(last, stroke);
    return html('span', {}, colourKey(stroke), `${name} `, html('b', {}, last[1] === null ? 'not finite' : figure(last[1], isCost ? 3 : 5)));
  });
  setChildren(host, chart.node, html('div', {class: 'legend'}, legend));
}

function sourcesNote(trial, sweep) {
  const namesBySource = new Map();
  for (const {name} of sweep.metrics) {
    const source = describeSources([trial], name, sweep);
    if (source) namesBySource.set(source, [...(namesBySource.get(source) || []), name]);
  }
  return note([...namesBySource].map(([source, names]) => `${names.join(', ')} ${names.length === 1 ? 'is' : 'are'} ${source}. `));
}

function attemptTable({attempts}) {
  const row = (attempt, index) => html('tr', {}, [
    index + 1, [stateKey(attempt.state), attempt.state, attempt.reason && ` (${attempt.reason})`, attempt.discarded && ', discarded'],
    dateTime(attempt.started_at),
    attempt.host, duration(attempt.seconds), duration(attempt.cpu_seconds), mebibytes(attempt.peak_rss_bytes / 2 ** 20), attempt.detail,
  ].map((content) => html('td', {}, content)));
  const titles = ['attempt', 'state', 'started', 'host', 'time', 'CPU', 'memory', 'detail'];
  return scrolling('attempts', html('table', {class: 'rows'},
    html('thead', {}, html('tr', {}, titles.map((title) => html('th', {}, title)))), html('tbody', {}, attempts.map(row))));
}

function outcomeOf(trial, sweep) {
  const {state, seconds} = sweep.fixed;
  const {detail} = trial.attempts[trial.attempts.length - 1];
  const lastStep = d3.max(sweep.metrics.filter(({axis}) => axis === 'step').flatMap(({series}) => curveOf(trial, series)), ([step]) => step);
  const facts = [state.text(trial), trial.infeasible && `infeasible, by ${sweep.status.constraints.join('; ')}`,
    trial.objective !== null && `${sweep.metric} ${figure(trial.objective, 6)}`,
    trial.epochs <= 1 && lastStep !== undefined ? `step ${count(lastStep)}` : countOf(trial.epochs, 'epoch')];
  return [
    trial.error && html('p', {class: 'error'}, trial.error),
    html('p', {}, stateKey(trial.state), facts.filter(Boolean).join(' · '),
      trial.seconds !== null && [' · ', html('span', {'data-time-of': trial.state === 'running' && trial.number}, seconds.text(trial))],
      ['failed', 'pruned'].includes(trial.state) && detail && detail !== trial.error && ` · ${detail}`),
    trial.note && html('p', {class: 'user-note'}, trial.note),
    (sweep.shared[trial.warnings] || []).map((warning) => html('p', {class: 'alarm'}, `Warning: ${warning}`)),
  ];
}

export function drawTrialDialog(sweep) {
  const dialog = byId('trial');
  const trial = sweep.byNumber.get(view.trial);
  const isSameTrial = Boolean(trial) && shownTrial === trial.number;
  shownTrial = trial ? trial.number : null;
  if (!trial) {
    if (dialog.open) dialog.close();
    setChildren(dialog);
    return;
  }
  const isLogFirst = ['failed', 'running'].includes(trial.state);
  const log = [html('h3', {}, 'The end of its log'), logOf(trial, sweep)];
  const groups = [['Curves', panelsOf(trial, sweep, false)], ['Resources', panelsOf(trial, sweep, true)]];
  const hosts = new Map(groups.flatMap(([, panels]) => panels).map((panel) => [panel, html('div')]));
  const {scrollTop} = dialog;
  setChildren(dialog, html('div', {},
    html('p', {class: 'live', role: 'status', hidden: ''}),
    html('div', {class: 'heading'}, html('h2', {id: 'trial-title'}, `Trial ${trial.number}`),
      html('div', {class: 'choices'}, html('label', {}, tickBox(trial, 'own'), ' Compare'),
        html('button', {'data-keep': 'close', autofocus: '', click: closeTrial}, 'Close'))),
    outcomeOf(trial, sweep),
    trial.findings.map((finding) => findingDetails(finding, sweep, 'own', true)),
    trial.confirmation && html('p', {}, `Run again alone: ${trial.confirmation.summary}`),
    isLogFirst && log,
    settingsOf(trial, sweep, sweep.constants),
    commandOf(trial, 'own'),
    !sweep.isWatched && note(sweepCommand(`rerun ${trial.number}`, sweep)),
    flameGraphOf(trial, sweep),
    groups.map(([title, panels]) => panels.length > 0 &&
      [html('h3', {}, title), html('div', {class: 'panels'}, panels.map((panel) => hosts.get(panel))),
        title === 'Curves' && sourcesNote(trial, sweep)]),
    Object.values(trial.curves).some(([, , isThinned]) => isThinned) &&
      note('Thinned: these curves keep only their ends, highs and lows. ', sweepCommand(`show ${trial.number}`, sweep), ' draws more.'),
    sweep.metricsLeftOut > 0 && note(`The page leaves out ${countOf(sweep.metricsLeftOut, 'further metric')}.`),
    html('h3', {}, 'Attempts'), attemptTable(trial),
    !isLogFirst && log));
  if (!dialog.open) dialog.showModal();
  for (const [panel, host] of hosts) drawPanel(host, panel, trial);
  byId('log').scrollTop = byId('log').scrollHeight;
  dialog.scrollTop = isSameTrial ? scrollTop : 0;
}
