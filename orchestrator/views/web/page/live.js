import {byId} from 'dom.js';

const PAUSE_MS = 1000;

function say(text, isTrouble) {
  const status = Object.assign(byId('live'), {hidden: false, className: isTrouble ? 'alarm' : ''});
  if (status.textContent !== text) status.textContent = text;
}

// Asks `sweep serve` for newer data than `version`, for as long as the page is open.
export function followServer(version, onData) {
  const headers = new Headers({'If-None-Match': `"${version}"`});
  let isDragging = false;
  window.addEventListener('pointerdown', ({button}) => (isDragging = button === 0), true);
  for (const end of ['pointerup', 'pointercancel', 'keydown']) window.addEventListener(end, () => (isDragging = false), true);
  // A redraw would take away what the reader is holding.
  const isBusy = () => isDragging || !window.getSelection().isCollapsed;

  const ask = async () => {
    const reply = await fetch('data', {headers});
    const text = await reply.text();
    if (reply.status >= 400) return say(`Not updating: ${text}`, true);
    if (reply.ok && isBusy()) return say('Paused while you select');
    if (reply.ok) {
      await onData(text);
      headers.set('If-None-Match', reply.headers.get('ETag'));
    }
    return say('● Live');
  };
  const poll = async () => {
    if (!document.hidden) await ask().catch(() => say('Not updating: the server does not answer', true));
    setTimeout(poll, PAUSE_MS);
  };
  poll();
}
