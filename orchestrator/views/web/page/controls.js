// The filter bar.

import {byId, html, setChildren, setOptions} from 'dom.js';
import {count, countOf, figure, shorten} from 'format.js';
import {change, setFilters, update, view, wasAddressCut} from 'view.js';

let debounceTimer = null;

export function connectControls() {
  byId('metric').addEventListener('change', ({target}) => change({metric: target.value, goal: '', sort: null}));
  byId('goal').addEventListener('change', ({target}) => change({goal: target.value, sort: null}));
  byId('clear-compared').addEventListener('click', () => update({compared: []}));
  byId('state').addEventListener('change', ({target}) => change({state: target.value}));
  byId('search').addEventListener('input', ({target}) => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(() => {
      debounceTimer = null;
      change({search: target.value});
    }, 150);
  });
}

const clearAll = () => change({filters: new Map(), search: '', state: ''});

function chip(text, label, click) {
  const removeAndRefocus = () => {
    click();
    (byId('chips').querySelector('button') || byId('state')).focus({preventScroll: true});
  };
  return html('button', {class: 'chip', 'aria-label': label, 'data-keep': label, click: removeAndRefocus}, text);
}

function drawSearchMessage({problem, remarks}) {
  const {search} = view;
  byId('search').setAttribute('aria-invalid', String(Boolean(problem)));
  byId('search-message').hidden = !problem && remarks.length === 0;
  setChildren(byId('search-message'), !problem ? remarks.join(' ') : [
    'Not applied: ',
    html('code', {}, search.slice(Math.max(0, problem.start - 30), problem.start), html('mark', {}, search.slice(problem.start, problem.end)),
      search.slice(problem.end, problem.end + 30)),
    ` ${problem.message}`,
  ]);
}

// Says what the address asks for and the page lacks.
export function drawAddressNotice(sweep) {
  const trials = [...new Set([view.trial, ...view.compared])].filter((number) => number !== null && !sweep.byNumber.has(number));
  const columns = sweep.trials.length === 0 ? [] : [view.metric, ...view.filters.keys()].filter((key) => key && !sweep.column(key));
  const sentences = [
    trials.length > 0 && `This page has no trial ${trials.join(' or ')}.`,
    columns.length > 0 && `This page has no column ${columns.join(' or ')}, so that part of the address is ignored.`,
    wasAddressCut() && 'Part of the address cannot be read. It may have been cut short.',
  ].filter(Boolean);
  const dismiss = () => update({
    trial: trials.includes(view.trial) ? null : view.trial,
    compared: view.compared.filter((number) => !trials.includes(number)),
    metric: columns.includes(view.metric) ? '' : view.metric,
    filters: new Map([...view.filters].filter(([key]) => !columns.includes(key))),
  });
  byId('address-notice').hidden = sentences.length === 0;
  setChildren(byId('address-notice'), sentences.length > 0 &&
    [sentences.join(' '), ' ', html('button', {'data-keep': 'dismiss', click: dismiss}, 'Dismiss')]);
}

export function drawControls({sweep, metric, trials, search}) {
  const isGuess = !view.goal && metric.axis && !sweep.status.objectives.some(({name}) => name === metric.name);
  const goalLabel = (goal, label) => [goal, isGuess && goal === metric.goal ? `${label} (a guess)` : label];
  setOptions(byId('goal'), [goalLabel('minimize', 'lowest'), goalLabel('maximize', 'highest')], metric.goal || 'minimize');
  if (debounceTimer === null && byId('search').value !== view.search) byId('search').value = view.search;
  drawSearchMessage(search);
  setOptions(byId('metric'), [...sweep.metrics, sweep.fixed.seconds].map(({key, name}) => [key, name]), metric.key);
  const states = new Set(['', ...sweep.trials.map(({state}) => state), view.state]);
  setOptions(byId('state'), [...states].map((state) => [state, state || 'any']), view.state);
  const example = sweep.parameters.find((column) => column.isNumeric && column.of(sweep.trials[0]) !== null);
  byId('search').placeholder = example ? `Filter, as in ${example.name}>${figure(example.of(sweep.trials[0]), 3)}` : 'Filter';

  const chips = [...view.filters].filter(([key]) => sweep.column(key)).map(([key, filter]) => {
    const text = shorten(sweep.column(key).describe(filter), 60);
    return chip(`${text} ×`, `Remove the filter ${text}`, () => setFilters([key, null]));
  });
  const filterCount = chips.length + Boolean(view.search && !search.problem) + Boolean(view.state);
  setChildren(byId('chips'), chips, filterCount > 1 && chip('Clear all', 'Clear all the filters', clearAll),
    view.compared.length > 0 && html('button', {
      class: 'chip', 'data-keep': 'to the comparison', click: () => byId('compare').parentNode.scrollIntoView(),
    }, `Compare ${countOf(view.compared.length, 'trial')} ↓`));
  const shown = (filterCount > 0 ? `${count(trials.length)} of ` : '') + countOf(sweep.trials.length, 'trial');
  if (byId('shown').textContent !== shown) setChildren(byId('shown'), shown);
}
