// Numbers and times as a person reads them.

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (number) => WHOLE.format(number);
export const short = (number) => SHORT.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function bytes(number) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  let unit = 0;
  for (; number >= 1000 && unit < units.length - 1; unit++) number /= 1024;
  return `${short(number)} ${units[unit]}`;
}

/** A duration in one unit, since no estimate here is exact enough for two. */
export function duration(seconds, round = Math.round) {
  const units = [["year", 365 * 86400], ["day", 86400], ["hour", 3600], ["minute", 60]];
  const [name, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return plural(round(seconds / size), name);
}

/** A time of day, with its date unless it is today. */
export function moment(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? clock(date) : `${date.toLocaleDateString([], { dateStyle: "medium" })} ${clock(date)}`;
}
