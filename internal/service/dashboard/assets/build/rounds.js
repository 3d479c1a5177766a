// The rounds before and after a build.
import {get, Refusal, route} from '../api.js';
import {h} from '../dom.js';
import {count} from '../format.js';
import {buildLink, card, ended, status} from '../parts.js';

/** @typedef {{id: string, status: string, base?: string, counts: {errors: number}}} Round */
/** @typedef {{earlier: Round[], later: Round[], more: boolean}} Rounds Each list has the oldest first. */

const MAX_ROUNDS = 12;

/**
 * readRounds reads again only what can have changed since the last time.
 * @param {Round} build
 * @param {Rounds | undefined} last
 * @param {AbortSignal} signal
 * @returns {Promise<Rounds>}
 */
export async function readRounds(build, last, signal) {
  const [earlier, {builds, next}] = await Promise.all([
    last?.earlier.every(ended) ? last.earlier : earlierRounds(build, last?.earlier.filter(ended) ?? [], signal),
    get(route(['builds'], [['base', build.id], ['limit', MAX_ROUNDS]]), {signal}),
  ]);
  return {earlier, later: builds.toReversed(), more: Boolean(next)};
}

/**
 * earlierRounds follows base as far as the builds are still kept.
 * @param {Round} build
 * @param {Round[]} known
 * @param {AbortSignal} signal
 */
async function earlierRounds(build, known, signal) {
  /** @type {Round[]} */
  const rounds = [];
  try {
    for (let {base} = build; base && rounds.length < MAX_ROUNDS; {base} = rounds[0]) {
      rounds.unshift(known.find(round => round.id === base) ?? await get(route(['builds', base]), {signal}));
    }
  } catch (error) {
    if (!(error instanceof Refusal) || /** @type {{status: number}} */ (error).status !== 404) throw error;
  }
  return rounds;
}

/**
 * @param {Round} build
 * @param {Rounds} rounds
 */
export function roundsCard(build, {earlier, later, more}) {
  const list = (/** @type {Round[]} */ rounds) => h('ol.rounds', null, rounds.map(round =>
    h('li', null, status(round), round === build ? h('b', null, 'this build') : buildLink(round),
      h('span.muted', null, round.counts.errors > 0 && count(round.counts.errors, 'error')))));
  return (build.base || later.length > 0) && card('Rounds',
    (earlier[0] ?? build).base && h('p.muted', null, 'Earlier rounds are not shown.'),
    list([...earlier, build]),
    later.length > 0 && [h('h3', null, 'Later rounds on this build'), list(later)],
    more && h('a', {href: `#/builds?${new URLSearchParams({base: build.id})}`}, 'All later rounds'));
}
