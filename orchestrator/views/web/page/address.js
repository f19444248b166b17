// Converts between the user's choices and the fragment of the page's address, so that a link restores the view.

const TEXTS = ['metric', 'goal', 'state', 'search', 'axis', 'scale', 'theme'];
const HEAT_PARTS = ['summary', 'rows', 'columns'];

export const defaultView = () => ({
  ...Object.fromEntries(TEXTS.map((name) => [name, ''])),
  filters: new Map(), sort: null, page: 0, heat: {}, smoothing: 0, compared: [], trial: null,
});

export function addressOf(view) {
  const parts = {
    trial: view.trial,
    compare: view.compared.join(','),
    ...Object.fromEntries(TEXTS.map((name) => [name, view[name]])),
    filters: view.filters.size > 0 && JSON.stringify([...view.filters]),
    sort: view.sort && `${view.sort.isDescending ? '-' : '+'}${view.sort.key}`,
    page: view.page > 0 && view.page + 1,
    smoothing: view.smoothing || null,
    ...Object.fromEntries(HEAT_PARTS.map((part) => [`heat-${part}`, view.heat[part]])),
  };
  return new URLSearchParams(Object.entries(parts).filter(([, value]) => value || value === 0)).toString().replace(/%2C/g, ',');
}

// JSON has written an infinite end as null.
function readFilter([key, {values, range}]) {
  if (Array.isArray(values)) return [String(key), {values}];
  const [low, high] = range;
  return [String(key), {range: [low === null ? -Infinity : Number(low), high === null ? Infinity : Number(high)]}];
}

// Returns {view, isWhole}. A link is often cut short by the program that it was pasted into.
export function readAddress(fragment) {
  const parts = new URLSearchParams(fragment);
  const view = defaultView();
  let isWhole = true;
  const wholeNumber = (text) => {
    if (/^\d+$/.test(text)) return Number(text);
    isWhole = false;
    return null;
  };
  for (const name of TEXTS) view[name] = parts.get(name) || '';
  for (const part of HEAT_PARTS) view.heat[part] = parts.get(`heat-${part}`);
  if (parts.has('trial')) view.trial = wholeNumber(parts.get('trial'));
  if (parts.get('compare')) view.compared = [...new Set(parts.get('compare').split(',').map(wholeNumber))].filter((number) => number !== null);
  if (parts.has('page')) view.page = Math.max(0, wholeNumber(parts.get('page')) - 1);
  if (parts.get('sort')) view.sort = {key: parts.get('sort').slice(1), isDescending: parts.get('sort')[0] === '-'};
  view.smoothing = Math.max(0, Math.min(0.99, Number(parts.get('smoothing')) || 0));
  try {
    view.filters = new Map(JSON.parse(parts.get('filters') || '[]').map(readFilter));
  } catch (error) {
    isWhole = false;
  }
  return {view, isWhole};
}
