// One tooltip for the page. An element with `data-tip` gets that text. A browser's own would close at each live
// update.

import {byId} from 'dom.js';

let pointer = null;

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

export function showTooltip({clientX, clientY}, text) {
  pointer = {clientX, clientY};
  const tip = Object.assign(byId('tooltip'), {hidden: false, textContent: text});
  tip.style.left = '0';
  tip.style.left = `${Math.max(4, Math.min(clientX + 14, window.innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, clientY - tip.offsetHeight - 12)}px`;
}

export function connectTooltip() {
  // This runs before a chart's own handler, which may then show its tooltip.
  window.addEventListener('mousemove', (event) => {
    const owner = event.target.closest && event.target.closest('[data-tip]');
    if (owner) showTooltip(event, owner.dataset.tip);
    else hideTooltip();
  }, true);
  window.addEventListener('wheel', hideTooltip, {passive: true});
}

// Calls `redraw`, then shows the tooltip of whatever is under the pointer now.
export function redrawKeepingTooltip(redraw) {
  const wasShown = !byId('tooltip').hidden;
  hideTooltip();
  redraw();
  const target = wasShown && document.elementFromPoint(pointer.clientX, pointer.clientY);
  if (target) target.dispatchEvent(new MouseEvent('mousemove', {...pointer, bubbles: true}));
}
