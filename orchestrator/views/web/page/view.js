// The user's choices. They name columns by key, so they survive a live update of the data.
//
// They are kept in the address. Only an open trial adds a step to the history, so that Back closes it and
// otherwise leaves the page.

import {addressOf, defaultView, readAddress} from 'address.js';

// These mark the two steps of the history, which outlive a reload.
const BEFORE_TRIAL = 'before a trial';
const AT_TRIAL = 'at a trial';

export const view = defaultView();

let redraw = () => {};
let hasTrialStep = window.history.state === AT_TRIAL;
let isLeavingTrialStep = false;
let isAddressWhole = true;

export const wasAddressCut = () => !isAddressWhole;

function writeAddress() {
  if (isLeavingTrialStep) return;
  const fragment = addressOf(view);
  const address = window.location.href.split('#')[0] + (fragment && `#${fragment}`);
  const wasOpen = readAddress(window.location.hash.slice(1)).view.trial !== null;
  if (view.trial !== null && !wasOpen) {
    hasTrialStep = true;
    window.history.replaceState(BEFORE_TRIAL, '');
    window.history.pushState(AT_TRIAL, '', address);
  } else if (view.trial === null && hasTrialStep) {
    isLeavingTrialStep = true;
    window.history.back();
  } else {
    window.history.replaceState(window.history.state, '', address);
  }
}

function loadAddress() {
  const read = readAddress(window.location.hash.slice(1));
  Object.assign(view, read.view);
  isAddressWhole = read.isWhole;
}

function onNavigation({state}) {
  // The step before an open trial lacks the choices that were made since, so it is rewritten.
  const hasLeftTrial = hasTrialStep && state === BEFORE_TRIAL;
  if (hasLeftTrial && !isLeavingTrialStep) view.trial = null;
  [hasTrialStep, isLeavingTrialStep] = [state === AT_TRIAL, false];
  if (hasLeftTrial) writeAddress();
  else loadAddress();
  redraw();
}

export function connectView(listener) {
  redraw = listener;
  loadAddress();
  window.addEventListener('popstate', onNavigation);
}

// For a choice that leaves the table's rows as they are.
export function update(settings) {
  Object.assign(view, settings);
  isAddressWhole = true;
  writeAddress();
  redraw();
}

export const change = (settings) => update({page: 0, ...settings});

// Takes [key, filter] pairs. A filter of null removes it.
export function setFilters(...pairs) {
  change({filters: new Map([...new Map([...view.filters, ...pairs])].filter(([, filter]) => filter))});
}

export const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
export const addressWithTrial = (trial) => `#${addressOf({...view, trial})}`;
