export const number = n => n.toLocaleString('en');

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

export function duration(ms) {
  if (ms < 1000) return `${+ms.toFixed(1)} ms`;
  return ms < 120_000 ? `${+(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(n || 1) / 10), 3);
  return `${+(n / 1024 ** power).toFixed(1)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

export const minute = at => new Date(at).toLocaleTimeString([], {hour: '2-digit', minute: '2-digit', hourCycle: 'h23'});

// moment leaves out the date if it is today's.
export function moment(at) {
  const date = new Date(at);
  const time = date.toLocaleTimeString([], {hourCycle: 'h23'});
  return date.toDateString() === new Date().toDateString() ? time : `${date.toLocaleDateString([], {month: 'short', day: 'numeric'})}, ${time}`;
}

export const clip = (text, limit) => (text.length > limit ? text.slice(0, limit).toWellFormed() + '…' : text);

// ends keeps the start and the end of a long text.
export function ends(text, limit) {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 2)}\n… ${number(text.length - limit)} characters are not shown …\n${text.slice(-limit / 2)}`;
}
