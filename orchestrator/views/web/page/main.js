// The entry point. Every change of the data or of the user's choices redraws the whole page.

import {addressOf} from 'address.js';
import {comparison} from 'compare.js';
import {connectControls, drawAddressNotice, drawControls} from 'controls.js';
import {connectCurveOptions} from 'curve_options.js';
import {learningCurves} from 'curves.js';
import {unpack} from 'data.js';
import {byId, redrawKeepingState, setChildren} from 'dom.js';
import {frontCard} from 'front.js';
import {connectHeatMap, heatMap} from 'heat_map.js';
import {importance} from 'importance.js';
import {drawStatus, pollServer} from 'live.js';
import {parallel} from 'parallel.js';
import {replicationCard} from 'replication.js';
import {bestSoFar, epochTimes, paretoFront, peakMemory} from 'scatter.js';
import {Selection} from 'selection.js';
import {drawSummary} from 'summary.js';
import {trialTable} from 'table.js';
import {connectTooltip, redrawKeepingTooltip} from 'tooltip.js';
import {connectTrialDialog, drawTrialDialog} from 'trial.js';
import {connectView, update, view} from 'view.js';

// Each takes the selection and a width, and returns what goes into the element of that id.
const CARDS = {
  importance, heat: heatMap, parallel, curves: learningCurves, 'best-so-far': bestSoFar, pareto: paretoFront,
  'epoch-times': epochTimes, memory: peakMemory, table: trialTable, compare: comparison,
};

const systemTheme = window.matchMedia('(prefers-color-scheme: dark)');
const isDark = () => (view.theme ? view.theme === 'dark' : systemTheme.matches);

let sweep;
let drawnWidth;
let drawnChoices;

function drawTheme() {
  document.documentElement.classList.toggle('dark', isDark());
  setChildren(byId('theme'), isDark() ? 'Light' : 'Dark');
}

function drawCards() {
  document.querySelector('main').hidden = false;
  byId('explorer').hidden = sweep.trials.length === 0;
  byId('front').parentNode.hidden = !sweep.tradeOffs;
  byId('replication').parentNode.hidden = !sweep.status.replication;
  drawSummary(sweep);
  if (sweep.tradeOffs) setChildren(byId('front'), frontCard(sweep, byId('front').clientWidth));
  if (sweep.status.replication) setChildren(byId('replication'), replicationCard(sweep));
  drawnWidth = document.body.clientWidth;
  if (sweep.trials.length === 0) return;
  const selection = new Selection(sweep);
  drawControls(selection);
  for (const [id, card] of Object.entries(CARDS)) setChildren(byId(id), card(selection, byId(id).clientWidth));
}

function draw() {
  drawTheme();
  if (!sweep) return;
  redrawKeepingTooltip(() => redrawKeepingState(() => {
    // Opening or closing a trial leaves the cards as they are.
    const choices = addressOf({...view, trial: null});
    if (choices !== drawnChoices) drawCards();
    drawnChoices = choices;
    drawTrialDialog(sweep);
    drawAddressNotice(sweep);
    drawStatus();
  }));
}

function drawAll() {
  drawnChoices = null;
  draw();
}

async function show(packed) {
  sweep = await unpack(packed);
  drawAll();
}

async function start() {
  connectView(draw);
  drawTheme();
  systemTheme.addEventListener('change', drawAll);
  byId('theme').addEventListener('click', () => update({theme: isDark() ? 'light' : 'dark'}));
  connectControls();
  connectCurveOptions();
  connectHeatMap();
  connectTooltip();
  connectTrialDialog();
  const {textContent, dataset: {version}} = byId('data');
  await show(textContent);
  // A link to a comparison should show it. After a reload, the user is where they were.
  if (view.compared.length > 0 && performance.getEntriesByType('navigation')[0].type === 'navigate') byId('compare').parentNode.scrollIntoView();
  new ResizeObserver(() => requestAnimationFrame(() => document.body.clientWidth !== drawnWidth && drawAll())).observe(document.body);
  if (version) pollServer(version, () => sweep, show);
}

start();
