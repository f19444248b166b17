// The entry point. Every change of the data or of the user's choices redraws the whole page.

import {hideTooltip} from 'chart.js';
import {connectControls, drawControls} from 'controls.js';
import {learningCurves} from 'curves.js';
import {unpack} from 'data.js';
import {byId, redrawKeepingState, setChildren} from 'dom.js';
import {frontCard} from 'front.js';
import {connectHeatMap, heatMap} from 'heat_map.js';
import {importance} from 'importance.js';
import {pollServer} from 'live.js';
import {parallel} from 'parallel.js';
import {bestSoFar, epochTimes, paretoFront, peakMemory} from 'scatter.js';
import {drawSummary} from 'summary.js';
import {trialTable} from 'table.js';
import {connectTrialDialog, drawTrialDialog} from 'trial.js';
import {onChange, Selection} from 'view.js';

// Each takes the selection and a width, and returns what goes into the element of that id.
const CARDS = {
  importance, heat: heatMap, parallel, curves: learningCurves, 'best-so-far': bestSoFar, pareto: paretoFront,
  'epoch-times': epochTimes, memory: peakMemory, table: trialTable,
};

let sweep;
let drawnWidth;

function draw() {
  document.querySelector('main').hidden = false;
  byId('explorer').hidden = sweep.trials.length === 0;
  byId('front').parentNode.hidden = !sweep.tradeOffs;
  hideTooltip();
  redrawKeepingState(() => {
    drawSummary(sweep);
    if (sweep.tradeOffs) setChildren(byId('front'), frontCard(sweep, byId('front').clientWidth));
    if (sweep.trials.length === 0) return;
    const selection = new Selection(sweep);
    drawControls(selection);
    drawnWidth = document.body.clientWidth;
    for (const [id, card] of Object.entries(CARDS)) setChildren(byId(id), card(selection, byId(id).clientWidth));
    drawTrialDialog(sweep);
  });
}

function connectTheme() {
  const {classList} = document.documentElement;
  const system = window.matchMedia('(prefers-color-scheme: dark)');
  const setDark = (isDark) => {
    classList.toggle('dark', isDark);
    setChildren(byId('theme'), isDark ? 'Light' : 'Dark');
    if (sweep) draw();
  };
  system.addEventListener('change', () => setDark(system.matches));
  byId('theme').addEventListener('click', () => setDark(!classList.contains('dark')));
  setDark(system.matches);
}

async function show(packed) {
  sweep = await unpack(packed);
  draw();
}

async function start() {
  connectTheme();
  connectControls();
  connectHeatMap();
  connectTrialDialog();
  onChange(draw);
  const {textContent, dataset: {version}} = byId('data');
  await show(textContent);
  window.addEventListener('hashchange', () => {
    hideTooltip();
    drawTrialDialog(sweep);
  });
  new ResizeObserver(() => requestAnimationFrame(() => document.body.clientWidth !== drawnWidth && draw())).observe(document.body);
  if (version) pollServer(version, show);
}

start();
