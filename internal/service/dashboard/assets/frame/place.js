// Back and Forward return to where the reader was. The browser cannot do that itself, since a page is drawn only once its data has come.

/** @type {Map<number, {top: number, link: string | null}>} */
const places = new Map();
let entry = 0;

history.scrollRestoration = 'manual';

// leavePlace must be called while the old page is still there.
export function leavePlace() {
  places.set(entry, {top: scrollY, link: document.activeElement?.closest('main a')?.getAttribute('href') ?? null});
}

/**
 * findPlace scrolls to where this entry of the history was left, as the page grows, unless the reader moves first.
 * @param {HTMLElement} page
 * @param {AbortSignal} left
 */
export function findPlace(page, left) {
  entry = history.state?.entry ?? Math.random();
  history.replaceState({entry}, '');
  scrollTo(0, 0);
  const place = places.get(entry);
  if (!place) return;
  const growth = new ResizeObserver(() => {
    scrollTo(0, place.top);
    [...page.querySelectorAll('a')].find(a => a.getAttribute('href') === place.link)?.focus({preventScroll: true});
  });
  growth.observe(page);
  left.addEventListener('abort', () => growth.disconnect());
  for (const move of ['wheel', 'keydown', 'pointerdown']) addEventListener(move, () => growth.disconnect(), {signal: left, passive: true});
}
