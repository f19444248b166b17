import {byId} from 'dom.js';

const POLL_INTERVAL_MS = 1000;

function showStatus(text, isError) {
  const status = Object.assign(byId('live'), {hidden: false, className: isError ? 'alarm' : ''});
  if (status.textContent !== text) status.textContent = text;
}

// Asks `sweep serve` for newer data than `version`, for as long as the page is open.
export function pollServer(version, onData) {
  const headers = new Headers({'If-None-Match': `"${version}"`});
  let isDragging = false;
  window.addEventListener('pointerdown', ({button}) => (isDragging = button === 0), true);
  for (const end of ['pointerup', 'pointercancel', 'keydown']) window.addEventListener(end, () => (isDragging = false), true);
  // A redraw would cancel the user's drag or text selection.
  const isBusy = () => isDragging || !window.getSelection().isCollapsed;

  const fetchUpdate = async () => {
    const reply = await fetch('data', {headers});
    const text = await reply.text();
    if (reply.status >= 400) return showStatus(`Not updating: ${text}`, true);
    if (reply.ok && isBusy()) return showStatus('Paused while you select');
    if (reply.ok) {
      await onData(text);
      headers.set('If-None-Match', reply.headers.get('ETag'));
    }
    return showStatus('● Live');
  };
  const poll = async () => {
    if (!document.hidden) await fetchUpdate().catch(() => showStatus('Not updating: the server does not answer', true));
    setTimeout(poll, POLL_INTERVAL_MS);
  };
  poll();
}
