// The filter bar.

import {byId, html, setChildren, setOptions} from 'dom.js';
import {count, countOf, shorten} from 'format.js';
import {change, setFilters, view} from 'view.js';

export function connectControls() {
  byId('metric').addEventListener('change', ({target}) => change({metric: target.value, sort: null}));
  byId('state').addEventListener('change', ({target}) => change({state: target.value}));
  let debounceTimer;
  byId('search').addEventListener('input', ({target}) => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(() => change({search: target.value}), 150);
  });
}

function clearAll() {
  byId('search').value = '';
  change({filters: new Map(), search: '', state: ''});
}

function chip(text, label, click) {
  const removeAndRefocus = () => {
    click();
    (byId('chips').querySelector('button') || byId('state')).focus({preventScroll: true});
  };
  return html('button', {class: 'chip', 'aria-label': label, 'data-keep': label, click: removeAndRefocus}, text);
}

export function drawControls({sweep, metric, trials}) {
  setOptions(byId('metric'), [...sweep.metrics, sweep.fixed.seconds].map(({key, name}) => [key, name]), metric.key);
  const states = new Set(['', ...sweep.trials.map(({state}) => state), view.state]);
  setOptions(byId('state'), [...states].map((state) => [state, state || 'any']), view.state);
  const example = sweep.parameters.find((column) => column.isNumeric && column.of(sweep.trials[0]) !== null);
  byId('search').placeholder = example ? `Filter, as in ${example.name}>${example.text(sweep.trials[0])}` : 'Filter';

  const chips = [...view.filters].filter(([key]) => sweep.column(key)).map(([key, filter]) => {
    const text = shorten(sweep.column(key).describe(filter), 60);
    return chip(`${text} ×`, `Remove the filter ${text}`, () => setFilters([key, null]));
  });
  const filterCount = chips.length + Boolean(view.search) + Boolean(view.state);
  setChildren(byId('chips'), chips, filterCount > 1 && chip('Clear all', 'Clear all the filters', clearAll));
  const shown = (filterCount > 0 ? `${count(trials.length)} of ` : '') + countOf(sweep.trials.length, 'trial');
  if (byId('shown').textContent !== shown) setChildren(byId('shown'), shown);
}
