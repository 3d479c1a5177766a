// Plots over time. The drawing stretches with the page and its labels are ordinary text, so nothing has to be measured.
import {h, svg} from './dom.js';
import {minute} from './format.js';
import {legend} from './parts.js';

const HEIGHT = 100;

// roundUp returns a top for the scale whose half is a round number too.
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return [1, 2, 4, 6, 8, 10].map(n => n * unit).find(top => top >= Math.max(value, 2));
}

// Each series is {tone, name, value(point)}. A value of null is a gap.
function plot({points, series, format, highest}, draw) {
  const top = roundUp(highest);
  const y = value => HEIGHT * (1 - value / top);
  const tip = point => [minute(point.at), ...series.map(s => `${s.name}: ${s.value(point) === null ? 'none' : format(s.value(point))}`)].join('\n');
  const times = [0, points.length >> 1, points.length - 1].map(i => points[i] && h('span', null, minute(points[i].at)));
  const label = `${series.map(s => s.name).join(', ')} over time; the highest is ${format(highest)}`;
  return [
    h('div.plot', null,
      h('div.scale', {'aria-hidden': 'true'}, [top, top / 2, 0].map(value => h('span', null, value && format(value)))),
      svg('svg', {viewBox: `0 0 ${points.length || 1} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label},
        [0, HEIGHT / 2, HEIGHT].map(at => svg('path.grid', {d: `M0 ${at}H${points.length}`})),
        draw(y),
        points.map((point, x) => svg('rect.hover', {x, width: 1, height: HEIGHT}, svg('title', null, tip(point))))),
      h('div.times', {'aria-hidden': 'true'}, times)),
    legend(series.map(s => [s.tone, s.name])),
  ];
}

export function stackedBars(points, series, format) {
  const highest = Math.max(0, ...points.map(point => series.reduce((sum, s) => sum + s.value(point), 0)));
  return plot({points, series, format, highest}, y => points.map((point, x) => {
    let below = 0;
    return series.filter(s => s.value(point) > 0).map(s => {
      const [from, to] = [below, (below += s.value(point))];
      return svg('rect.bar', {'data-tone': s.tone, x: x + 0.12, width: 0.76, y: y(to), height: y(from) - y(to)});
    });
  }));
}

export function curves(points, series, format) {
  const highest = Math.max(0, ...points.flatMap(point => series.map(s => s.value(point) ?? 0)));
  return plot({points, series, format, highest}, y => series.map(s => {
    const values = points.map(s.value);
    const path = move => values.map((value, x) => (value === null ? '' : `${move(x)}${x + 0.5} ${y(value)}h0`)).join('');
    return [
      svg('path.curve', {'data-tone': s.tone, d: path(x => ((values[x - 1] ?? null) === null ? 'M' : 'L'))}),
      svg('path.curve.dots', {'data-tone': s.tone, d: path(() => 'M')}),
    ];
  }));
}
