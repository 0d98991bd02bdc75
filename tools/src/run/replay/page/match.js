// The recording, and what can be asked of it. Times are milliseconds, and players go by their slots.
// Strings from the game reach the page only as text nodes, titles and fillText.
"use strict";

const byId = (id) => document.getElementById(id);
const match = JSON.parse(byId("match").textContent);

/** What the viewer has chosen. */
const view = {
  time: 0,
  /** The slot of the player who is followed. */
  subject: null,
  /** The kill that was picked from the list. */
  kill: null,
  /** With no subject, floors above this height are hidden. */
  ceiling: Infinity,
};

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Leaves a node alone if it would not change, which saves laying the page out in every frame. */
function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

function clock(time) {
  const seconds = Math.floor(time / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** How many of `list`, which is in order of time, are no later than `time`. */
function countUntil(list, time, timeOf = (entry) => entry[0]) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(list[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const latest = (list, time) => list[Math.max(0, countUntil(list, time) - 1)];
const storyUntil = (time) => countUntil(match.story, time, (entry) => entry.time);
const mapAt = (time) => match.maps[latest(match.rounds, time)[1]];
const roundStart = (time) => latest(match.rounds, time)[0];

/** Only players get such strong colours. Past these, the golden angle spreads any number of hues. */
const PALETTE = ["#ffb02e", "#4ff0f0", "#ff5ccd", "#7dee4a", "#7b8cff", "#ff5f52", "#f6f65a", "#f3f0ff", "#19c08a", "#c455ff", "#2fb4ff", "#ff9cc0"];
const nthColour = (n) => PALETTE[n] ?? `hsl(${(n * 137.5) % 360} 90% ${n % 2 ? 78 : 58}%)`;

const teamColours = new Map(Object.entries({ white: "#f3f0ff", red: "#ff6b6b", blue: "#62a8ff", green: "#5fdc6a", yellow: "#ffe14d" }));

function teamColour(team) {
  const key = team.toLowerCase();
  if (!teamColours.has(key)) teamColours.set(key, nthColour(teamColours.size + 4));
  return teamColours.get(key);
}

for (const entry of match.scores) {
  entry[1] = entry[1].map(([slot, name, frags, deaths, team]) => (
    { slot, name, frags, deaths, team, colour: team === null ? nthColour(slot - 1) : teamColour(team) }));
}

/** The scoreboard, best first. */
const playersAt = (time) => latest(match.scores, time)[1];
const playerAt = (slot, time) => playersAt(time).find((player) => player.slot === slot);

/** A track's [x, y, z, yaw] at a time, or at its nearer end. */
function placeAt({ points }, time) {
  const next = countUntil(points, time);
  const [[began, ...from], [ends, ...to]] = [points[Math.max(0, next - 1)], points[Math.min(next, points.length - 1)]];
  const share = began === ends ? 0 : (time - began) / (ends - began);
  to[3] = from[3] + ((((to[3] - from[3]) % 360) + 540) % 360) - 180;
  return from.map((start, axis) => start + (to[axis] - start) * share);
}

const beginning = (track) => track.points[0][0];
const ending = (track) => track.points.at(-1)[0];
match.tracks.sort((a, b) => beginning(a) - beginning(b));

/** Each player's tracks, in order. A death or a teleport ends one. */
const lives = Map.groupBy(match.tracks.filter((track) => track.kind === "player"), (track) => track.detail);

/** A player's tracks on the present map that reach into the `length` before `time`. */
function livesUntil(slot, time, length) {
  const all = lives.get(slot) ?? [];
  const since = Math.max(time - length, roundStart(time));
  return all.slice(countUntil(all, since - 1, ending), countUntil(all, time, beginning));
}

const WINDOW = 10_000;
/** The tracks that touch one window of time, so that a frame need not look through them all. */
let nearby = { start: NaN, tracks: [] };

/** A track is held past its last point, so that nothing blinks where one gives way to the next. */
function tracksAt(time) {
  const start = time - (time % WINDOW);
  if (start !== nearby.start) {
    const touches = (track) => beginning(track) < start + WINDOW && ending(track) + match.interval > start;
    nearby = { start, tracks: match.tracks.filter(touches) };
  }
  const since = Math.max(time - match.interval, roundStart(time) - 1);
  const isPresent = (track) => beginning(track) <= time && ending(track) > since;
  const isSuperseded = (track) => track.kind === "player" && livesUntil(track.detail, time, match.interval).at(-1) !== track;
  return nearby.tracks.filter((track) => isPresent(track) && !isSuperseded(track));
}

/** One who stays within this many units counts as standing still. */
const STILL = 24;

/** Where a player is or was last seen, whether alive, and for how long it has stayed there. */
function whereabouts(slot, time) {
  const track = playerAt(slot, time) && livesUntil(slot, time, Infinity).at(-1);
  if (!track) return null;
  const place = placeAt(track, time);
  let since = time;
  for (let at = countUntil(track.points, time) - 1; at >= 0; at--) {
    const [then, x, y, z] = track.points[at];
    if (Math.hypot(x - place[0], y - place[1], z - place[2]) > STILL) break;
    since = then;
  }
  return { place, isAlive: time < ending(track) + match.interval, stillFor: time - since };
}
