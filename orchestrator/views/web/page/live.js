// Keeps the page up to date from `sweep serve`.

import {byId, setOptions} from 'dom.js';
import {duration} from 'format.js';
import {showLog} from 'trial_log.js';
import {view} from 'view.js';

const POLL_INTERVAL_MS = 1000;
const SLOW_ANSWER_MS = 4000;

let status = {text: '', isNotice: false};

// Also for the trial dialog, which covers the page's own status.
export function drawStatus() {
  for (const node of document.querySelectorAll('.live')) {
    node.hidden = !status.text || (!status.isNotice && node.id !== 'live');
    node.classList.toggle('notice', status.isNotice);
    if (node.textContent !== status.text) node.textContent = status.text;
  }
}

function showStatus(text, isNotice = true) {
  status = {text, isNotice};
  drawStatus();
}

// Every request names its sweep, since a restarted server may begin with another. It also keeps the token.
function queryFor(sweep, more = {}) {
  const {token} = Object.fromEntries(new URLSearchParams(window.location.search));
  return `?${new URLSearchParams({sweep, ...(token && {token}), ...more})}`;
}

function drawSweepMenu(sweeps, shown) {
  const menu = byId('sweeps');
  menu.parentNode.hidden = sweeps.every(({name}) => name === shown);
  const options = sweeps.map(({name, running}) => [name, running ? `${name} (running)` : name]).reverse();
  setOptions(menu, sweeps.some(({name}) => name === shown) ? options : [[shown, `${shown} (deleted)`], ...options], shown);
}

function advanceRunningTimes(sweep, now) {
  const age = Math.max(0, (new Date(now) - new Date(sweep.writtenAt)) / 1000);
  for (const trial of sweep.timedTrials) trial.seconds = trial.secondsWhenWritten + age;
  for (const node of document.querySelectorAll('[data-time-of]')) {
    node.textContent = duration(sweep.byNumber.get(Number(node.dataset.timeOf)).seconds);
  }
}

class Refusal extends Error {}

// Polls for as long as the page is open. `onData` takes packed data that is newer than `version`, and
// `currentSweep` returns the data on show.
export function pollServer(version, currentSweep, onData) {
  const {name} = currentSweep().status;
  window.history.replaceState(window.history.state, '', queryFor(name) + window.location.hash);
  byId('sweeps').addEventListener('change', ({target}) => window.location.assign(queryFor(target.value) + (view.theme && `#theme=${view.theme}`)));
  const headers = new Headers({'If-None-Match': `"${version}"`});
  let isDragging = false;
  window.addEventListener('pointerdown', ({button, target}) => (isDragging = button === 0 && !target.closest('select')), true);
  for (const end of ['pointerup', 'pointercancel', 'keydown', 'blur']) window.addEventListener(end, () => (isDragging = false), end !== 'blur');
  // A redraw would cancel the user's drag or text selection.
  const isSelecting = () => window.getSelection().toString().trim() !== '' && !document.activeElement.matches('input');

  const ask = async (path, more, options) => {
    const reply = await fetch(path + queryFor(name, more), options);
    if (reply.status >= 400) throw new Refusal(await reply.text());
    return reply;
  };
  const fetchUpdate = async () => {
    const {sweeps, now} = await (await ask('sweeps')).json();
    drawSweepMenu(sweeps, name);
    const reply = await ask('data', {}, {headers});
    const packed = await reply.text();
    const {trial} = view;
    const log = currentSweep().byNumber.has(trial) && await (await ask('log', {trial})).json();
    if (isDragging) return;
    if (isSelecting()) {
      showStatus('Paused while text is selected');
      return;
    }
    if (reply.ok) {
      await onData(packed);
      headers.set('If-None-Match', reply.headers.get('ETag'));
    }
    if (typeof log === 'string') showLog(trial, log);
    advanceRunningTimes(currentSweep(), now);
    showStatus('● Live', false);
  };
  const poll = async () => {
    const silence = () => showStatus('Not updating: the server does not answer');
    const timer = setTimeout(silence, SLOW_ANSWER_MS);
    if (!document.hidden) await fetchUpdate().catch((error) => (error instanceof Refusal ? showStatus(`Not updating: ${error.message}`) : silence()));
    clearTimeout(timer);
    setTimeout(poll, POLL_INTERVAL_MS);
  };
  poll();
}
