// The heading, the scoreboard, the subject's status and the legend.

/** Every progs that took part at any time, the mod first. */
const allProgs = [...new Set(match.progs.flatMap(([, progs]) => progs.map(([name]) => name)))];

function showProgs(entry) {
  const linked = new Map(entry[1]);
  const describe = (name) => {
    if (linked.get(name)) return element("span", { className: "off" }, `${name} (switched off)`);
    if (linked.has(name)) return name;
    const hasRun = match.progs.some(([time, progs]) => time < entry[0] && progs.some(([other]) => other === name));
    return `${name} (${hasRun ? "unloaded" : "not loaded yet"})`;
  };
  const note = match.cutShort ? " · the match went on past this recording" : "";
  byId("progs").replaceChildren(...allProgs.flatMap((name) => [" + ", describe(name)]).slice(1), note);
}

/** A player keeps its row, so that a click or the focus outlasts a change of score. */
const scoreRows = new Map();

function playerRow({ slot, name, frags, deaths, colour }) {
  if (!scoreRows.has(slot)) {
    const button = element("button", { type: "button", value: slot });
    scoreRows.set(slot, element("tr", {}, element("td", {}, button), element("td"), element("td")));
  }
  const row = scoreRows.get(slot);
  const button = row.querySelector("button");
  [button, row.cells[1], row.cells[2]].forEach((cell, column) => setText(cell, [name, frags, deaths][column]));
  button.style.color = colour;
  button.ariaPressed = slot === view.subject;
  return row;
}

const total = (players, column) => players.reduce((sum, player) => sum + player[column], 0);

function teamRows(players) {
  const { team, colour } = players[0];
  const rows = players.map(playerRow);
  if (team === null) return rows;
  const sums = ["frags", "deaths"].map((column) => element("td", {}, total(players, column)));
  const heading = element("tr", { className: "team" }, element("th", { scope: "row" }, `Team ${team}`), ...sums);
  heading.style.color = colour;
  return [heading, ...rows];
}

function showScores(players) {
  const teams = [...Map.groupBy(players, (player) => player.team).values()];
  teams.sort((a, b) => (b[0].team === null) - (a[0].team === null) || total(b, "frags") - total(a, "frags"));
  const focused = document.activeElement;
  byId("score").replaceChildren(...teams.flatMap(teamRows));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function describeSubject(time, subject) {
  if (!subject) return `${playerAt(view.subject, time)?.name ?? `Player ${view.subject}`}\nnot in the game`;
  const { place, isAlive, stillFor } = subject;
  const state = !isAlive ? " · dead" : stillFor >= 2000 ? ` · still for ${Math.floor(stillFor / 1000)} s` : "";
  return `${playerAt(view.subject, time).name}${state}\nat ${place.slice(0, 3).map(Math.round).join(" ")}`;
}

/** What the panels were last made from. */
const shown = {};

function showPanels(time, subject) {
  const now = { map: mapAt(time), progs: latest(match.progs, time), players: playersAt(time), slot: view.subject };
  if (now.map !== shown.map) {
    byId("map").textContent = now.map.name;
    const layers = layersOf(now.map);
    Object.assign(byId("ceiling"), { max: layers.length - 1, value: layers.length - 1 });
    view.ceiling = Infinity;
  }
  if (now.progs !== shown.progs) showProgs(now.progs);
  if (now.players !== shown.players || now.slot !== shown.slot) showScores(now.players);
  Object.assign(shown, now);
  byId("subject").hidden = view.subject === null;
  byId("ceiling").hidden = view.subject !== null;
  if (view.subject !== null) setText(byId("status"), describeSubject(time, subject));
}

function legendEntry(name, paint) {
  const swatch = element("canvas", { width: 24 * devicePixelRatio, height: 24 * devicePixelRatio });
  const context = swatch.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  paint(context);
  return element("li", {}, swatch, name);
}

function showLegend() {
  const symbol = ([name, paint]) => legendEntry(name, (context) => paint(context, [12, 12], 5, { yaw: 30, colour: nthColour(0) }));
  const patch = ([name, colour]) => legendEntry(name, (context) => Object.assign(context, { fillStyle: colour }).fillRect(4, 4, 16, 16));
  const mark = ([className, name]) => element("li", {}, element("i", { className }), name);
  const patches = { "low floor": shade(0.1), "high floor": shade(1), "followed floor": SUBJECT_FLOOR, "door or lift": MOVER, ...LIQUIDS };
  byId("legend").querySelector("ul").append(
    ...Object.entries(SYMBOLS).map(symbol),
    ...["explosion", "teleport"].map((name) => legendEntry(name, (context) => disc(context, [12, 12], 8, `${EFFECTS[name].colour}a0`))),
    ...Object.entries(patches).map(patch),
    ...Object.entries({ map: "new map", addon: "addon", warning: "warning", error: "error" }).map(mark),
  );
}
