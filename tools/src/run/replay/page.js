// Draws a recorded match. Strings from the game reach the page only through textContent and
// fillText. Times are milliseconds. `#t=SECONDS` in the address opens the page paused there.
"use strict";

const byId = (id) => document.getElementById(id);
const match = JSON.parse(byId("match").textContent);
const canvas = byId("view");
const pen = canvas.getContext("2d");

const TRAIL = 1500;
const FEED_LENGTH = 100;
const LIQUIDS = { water: "#2b6cb0b0", slime: "#4d8b31c0", lava: "#d9480fe0" };
const EFFECTS = {
  impact: { life: 250, radius: 9, colour: "#ffe9a8" },
  explosion: { life: 450, radius: 110, colour: "#ff8a3d" },
  teleport: { life: 450, radius: 44, colour: "#b79cff" },
  beam: { life: 130, radius: 0, colour: "#9fe0ff" },
};
const LONGEST_EFFECT = Math.max(...Object.values(EFFECTS).map((effect) => effect.life));

const colours = new Map();
for (const { name } of match.scores.flatMap(([, players]) => players)) {
  // The golden angle keeps any number of hues well apart.
  if (!colours.has(name)) colours.set(name, `hsl(${(40 + colours.size * 137.5) % 360} 90% 66%)`);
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

/** A track's [x, y, yaw] at a time, or at its nearer end. */
function placeAt({ points }, time) {
  const next = countUntil(points, time);
  const [from, to] = [points[Math.max(0, next - 1)], points[Math.min(next, points.length - 1)]];
  const share = from === to ? 0 : (time - from[0]) / (to[0] - from[0]);
  const turn = ((((to[3] - from[3]) % 360) + 540) % 360) - 180;
  return [from[1] + (to[1] - from[1]) * share, from[2] + (to[2] - from[2]) * share, from[3] + turn * share];
}

/** The map fitted to the canvas: its floors as a picture, and the way from units to pixels. */
let view = null;

function fit(map) {
  const ratio = devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(1, Math.round(size * ratio)));
  if (view?.map === map && canvas.width === width && canvas.height === height) return;
  Object.assign(canvas, { width, height });

  const floors = map.models[0].length ? map.models[0] : [["rock", 0, rectangle(map.extent)]];
  const corners = floors.flatMap(([, , outline]) => outline);
  const [low, high] = [Math.min, Math.max].map((pick) =>
    corners.reduce((best, corner) => [pick(best[0], corner[0]), pick(best[1], corner[1])]));
  const scale = 0.94 * Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
  const project = (x, y) => [
    width / 2 + (x - (low[0] + high[0]) / 2) * scale,
    height / 2 - (y - (low[1] + high[1]) / 2) * scale,
  ];
  view = { map, scale, ratio, project, picture: new OffscreenCanvas(width, height) };

  // Shading by rank rather than by height keeps levels apart under one tall tower.
  const heights = [...new Set(floors.map(([, z]) => z))].sort((a, b) => a - b);
  const shades = new Map(heights.map((z, rank) => [z, `hsl(218 16% ${17 + (27 * rank) / heights.length}%)`]));
  const paper = view.picture.getContext("2d");
  for (const [kind, z, outline] of floors) {
    paper.fillStyle = paper.strokeStyle = LIQUIDS[kind] ?? shades.get(z);
    outlinePath(paper, outline);
    paper.fill();
    if (kind === "rock") paper.stroke();
  }
}

const rectangle = ([[west, south], [east, north]]) => [[west, south], [west, north], [east, north], [east, south]];

function outlinePath(context, points, [dx, dy] = [0, 0]) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(...view.project(x + dx, y + dy));
}

/** `radius` is in map units, but never comes out under `least` pixels. Returns the pixels. */
function disc([x, y], radius, least, colour) {
  const pixels = Math.max(radius * view.scale, least * view.ratio);
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(...view.project(x, y), pixels, 0, 2 * Math.PI);
  pen.fill();
  return pixels;
}

function line(points, width, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width * view.ratio, lineCap: "round", lineJoin: "round" });
  outlinePath(pen, points);
  pen.stroke();
}

function trail(track, time, length, colour) {
  pen.globalAlpha = 0.45;
  line(Array.from({ length: 16 }, (_, step) => placeAt(track, time - (length * step) / 15)), 2, colour);
  pen.globalAlpha = 1;
}

function figure([x, y, yaw], colour) {
  const radius = disc([x, y], 18, 5, colour);
  const [reach, angle] = [(2 * radius) / view.scale, (yaw * Math.PI) / 180];
  line([[x, y], [x + reach * Math.cos(angle), y + reach * Math.sin(angle)]], 2.5, colour);
  return radius;
}

/** By kind of track, bottom layer first. */
const PAINTERS = {
  brush(track, place) {
    pen.fillStyle = "#a3855a90";
    for (const [, , outline] of view.map.models[track.detail] ?? []) {
      outlinePath(pen, outline, place);
      pen.fill();
    }
  },
  item: (track, place) => disc(place, 8, 2, "#b9c4d6"),
  monster: (track, place) => figure(place, "#c2554f"),
  shot(track, place, time) {
    trail(track, time, 150, "#ffd166");
    disc(place, 5, 2, "#fff3c4");
  },
  player(track, place, time) {
    const colour = colours.get(track.detail);
    trail(track, time, TRAIL, colour);
    const radius = figure(place, colour);
    const [x, y] = view.project(...place);
    const label = [track.detail, x, y - 2 * radius - 3 * view.ratio];
    Object.assign(pen, { font: `600 ${13 * view.ratio}px system-ui, sans-serif`, textAlign: "center", strokeStyle: "#11141a" });
    pen.strokeText(...label);
    pen.fillText(...label);
  },
};

function drawEffects(time) {
  const recent = match.effects.slice(countUntil(match.effects, time - LONGEST_EFFECT), countUntil(match.effects, time));
  for (const [began, kind, x, y, toX, toY] of recent) {
    const { life, radius, colour } = EFFECTS[kind];
    const age = (time - began) / life;
    if (age >= 1) continue;
    pen.globalAlpha = 0.8 * (1 - age);
    if (kind === "beam") line([[x, y], [toX, toY]], 3, colour);
    else disc([x, y], radius * (0.4 + 0.6 * age), 1.5, colour);
  }
  pen.globalAlpha = 1;
}

function draw(map, time) {
  fit(map);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(view.picture, 0, 0);
  drawEffects(time);
  // A track is held past its last point, so that nothing blinks where one gives way to the next.
  const present = match.tracks.filter(({ points }) => points[0][0] <= time && time < points.at(-1)[0] + match.interval);
  for (const [kind, paint] of Object.entries(PAINTERS)) {
    for (const track of present) if (track.kind === kind) paint(track, placeAt(track, time), time);
  }
}

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function clock(time) {
  const seconds = Math.floor(time / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function scoreRow({ name, frags, deaths }) {
  const row = element("tr", ...[name, frags, deaths].map((cell) => element("td", cell)));
  row.firstChild.style.color = colours.get(name);
  return row;
}

function feedRow({ time, killer, victim, said }) {
  const text = said ?? (killer === null ? `${victim} died` : `${killer} killed ${victim}`);
  const row = element("li", element("time", clock(time)), element("span", text));
  row.style.borderColor = colours.get(killer) ?? "";
  row.onclick = () => show(time - 2000);
  return row;
}

const shown = { time: 0, score: null, kills: -1 };

function show(wanted) {
  const time = (shown.time = Math.max(0, Math.min(wanted, match.duration)));
  const map = match.maps[latest(match.rounds, time)[1]];
  draw(map, time);
  byId("map").textContent = map.name;
  byId("scrubber").value = time;
  byId("clock").textContent = `${clock(time)} / ${clock(match.duration)}`;

  const score = latest(match.scores, time)[1];
  if (score !== shown.score) byId("score").replaceChildren(...score.map(scoreRow));
  const kills = countUntil(match.kills, time, (kill) => kill.time);
  if (kills !== shown.kills) {
    byId("feed").replaceChildren(...match.kills.slice(Math.max(0, kills - FEED_LENGTH), kills).reverse().map(feedRow));
  }
  Object.assign(shown, { score, kills });
}

let animation = null;

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = "Play";
}

function play() {
  if (shown.time >= match.duration) show(0);
  byId("play").textContent = "Pause";
  const advance = (before) => (now) => {
    show(shown.time + (now - (before ?? now)) * byId("speed").value);
    if (shown.time < match.duration) animation = requestAnimationFrame(advance(now));
    else pause();
  };
  animation = requestAnimationFrame(advance(null));
}

document.title = `${match.maps[0].name}: multiprogs replay`;
byId("progs").textContent = match.progs.join(" + ") + (match.cutShort ? " (the match went on past this recording)" : "");
byId("scrubber").max = match.duration;
byId("scrubber").oninput = (event) => show(event.target.valueAsNumber);
byId("play").onclick = () => (animation === null ? play() : pause());
onresize = () => show(shown.time);
onkeydown = (event) => {
  const leap = { ArrowLeft: -2000, ArrowRight: 2000 }[event.key];
  if (leap) show(shown.time + leap);
  else if (event.key === " " && event.target !== byId("play")) byId("play").click();
  else return;
  event.preventDefault();
};

const start = new URLSearchParams(location.hash.slice(1)).get("t");
show(1000 * start || 0);
if (start === null) play();
else pause();
