// Draws one moment of the match on the canvas.

const TRAIL = 1200;
/** A longer path is drawn as a hairline, which covers less and costs a fraction. */
const LONG_PATH = 60_000;
/** How long a kill stays marked, and how near the playhead the chosen one does. */
const [KILL_MARK, CHOSEN_MARK] = [2000, 5000];
/** The opacity of what is above the ceiling. */
const FAINT = 0.35;
const EFFECTS = {
  impact: { life: 250, radius: 9, colour: "#ffe9a8" },
  explosion: { life: 450, radius: 110, colour: "#ff8a3d" },
  teleport: { life: 450, radius: 44, colour: "#b79cff" },
  beam: { life: 130, radius: 0, colour: "#9fe0ff" },
};
const LONGEST_EFFECT = Math.max(...Object.values(EFFECTS).map((effect) => effect.life));
const MOVER = "#a3855a90";

function disc(context, [x, y], radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function line(context, points, width, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
}

function ring(context, [x, y], radius, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

function nose(context, [x, y], radius, yaw, colour) {
  const angle = (yaw * Math.PI) / 180;
  line(context, [[x, y], [x + 2 * radius * Math.cos(angle), y - 2 * radius * Math.sin(angle)]], 2.5, colour);
}

/** How each kind of thing looks, on the map and in the legend. Sizes are pixels. */
const SYMBOLS = {
  player(context, at, radius, { yaw, colour }) {
    disc(context, at, radius + 1.5, "#11141a");
    disc(context, at, radius, colour);
    nose(context, at, radius, yaw, colour);
  },
  monster(context, [x, y], radius, { yaw }) {
    const reach = 1.3 * radius;
    context.fillStyle = "#cfc3a5";
    context.fill(pathOf([[[x - reach, y], [x, y - reach], [x + reach, y], [x, y + reach]]]));
    nose(context, [x, y], radius, yaw, "#cfc3a5");
  },
  item(context, [x, y], radius) {
    context.fillStyle = "#b9c4d6";
    context.fillRect(x - 0.4 * radius, y - 0.4 * radius, 0.8 * radius, 0.8 * radius);
  },
  shot: (context, at, radius) => disc(context, at, 0.4 * radius, "#fff3c4"),
  killer: (context, at, radius, { colour }) => ring(context, at, radius + 5, colour),
  victim(context, [x, y], radius, { colour }) {
    for (const [width, ink] of [[5.5, "#11141a"], [2.5, colour]]) {
      for (const slant of [-radius, radius]) line(context, [[x - radius, y - slant], [x + radius, y + slant]], width, ink);
    }
  },
};

const figureRadius = () => Math.max(16 * camera.scale, 4.5);

/** The pixels that a track went through between two times. */
function course(track, from, to) {
  const between = track.points.slice(countUntil(track.points, from), countUntil(track.points, to));
  return [placeAt(track, from), ...between.map((point) => point.slice(1)), placeAt(track, to)].map(project);
}

function drawMover(track, place) {
  const shapes = (camera.map.movers ??= camera.map.models.map((floors, model) => pathOf(model ? floors.map((floor) => floor[2]) : [])));
  pen.save();
  pen.transform(camera.scale, 0, 0, -camera.scale, ...project(place));
  pen.fillStyle = MOVER;
  pen.fill(shapes[track.detail]);
  pen.restore();
}

/** A door's or a lift's place is only how far it has moved. */
const heightOf = (track, place) => place[2] + (track.kind === "brush" ? (camera.map.models[track.detail][0]?.[1] ?? 0) : -FEET);

function drawEffects(time, ceiling) {
  const since = Math.max(time - LONGEST_EFFECT, roundStart(time) - 1);
  for (const [began, kind, at, to] of match.effects.slice(countUntil(match.effects, since), countUntil(match.effects, time))) {
    const { life, radius, colour } = EFFECTS[kind];
    const age = (time - began) / life;
    if (age >= 1) continue;
    pen.globalAlpha = 0.8 * (1 - age) * (at[2] - FEET > ceiling ? FAINT : 1);
    if (kind === "beam") line(pen, [at, to].map(project), 3, colour);
    else disc(pen, project(at), Math.max(radius * (0.4 + 0.6 * age) * camera.scale, 1.5), colour);
  }
}

/** The subject's path, with a cross wherever it died. */
function drawPath(slot, time) {
  const length = Number(byId("path").value);
  const { colour } = playerAt(slot, time);
  pen.globalAlpha = 0.85;
  const width = length > LONG_PATH ? 1 : 2;
  for (const track of livesUntil(slot, time, length)) line(pen, course(track, time - length, time), width, colour);
  for (const { victim } of killsUntil(time, length)) {
    if (victim.slot === slot) SYMBOLS.victim(pen, project(victim.at), 4, { colour });
  }
}

function killsUntil(time, length) {
  const entries = match.story.slice(storyUntil(Math.max(time - length, roundStart(time) - 1)), storyUntil(time));
  return entries.filter((entry) => entry.kind === "kill");
}

/** Rings the killer, crosses the victim and joins the two. Gives a label for each. */
function drawKill(kill) {
  const radius = figureRadius();
  const label = (role) => {
    const { name, colour } = playerAt(kill[role].slot, kill.time) ?? { name: "", colour: "#ffffff" };
    return { role, slot: kill[role].slot, text: `${name} (${role})`, colour, at: project(kill[role].at), radius: radius + 5 };
  };
  const labels = ["killer", "victim"].filter((role) => kill[role]).map(label);
  pen.setLineDash([2, 5]);
  line(pen, labels.map(({ at }) => at), 2, labels[0].colour);
  pen.setLineDash([]);
  for (const mark of labels) SYMBOLS[mark.role](pen, mark.at, radius + 1, mark);
  return labels;
}

/** Draws tracks of one kind, lowest first. Gives a label for each player. */
function drawTracks(tracks, time, ceiling) {
  const [radius, labels] = [figureRadius(), []];
  const placed = tracks.map((track) => [track, placeAt(track, time)]).sort(([, a], [, b]) => a[2] - b[2]);
  for (const [track, place] of placed) {
    const [opacity, at] = [heightOf(track, place) > ceiling ? FAINT : 1, project(place)];
    const player = track.kind === "player" ? playerAt(track.detail, time) : { colour: "#ffd166" };
    if (!player) continue;
    pen.globalAlpha = 0.45 * opacity;
    const trail = { player: TRAIL, shot: 150 }[track.kind];
    if (trail) line(pen, course(track, time - trail, time), 2, player.colour);
    pen.globalAlpha = opacity;
    if (track.kind === "brush") drawMover(track, place);
    else SYMBOLS[track.kind](pen, at, radius, { yaw: place[3], colour: player.colour });
    if (player.slot) labels.push({ slot: player.slot, text: player.name, colour: player.colour, at, radius });
  }
  return labels;
}

/** The players as they were last drawn, for picking one with the pointer. */
let figures = [];

/** `subject` is the whereabouts of the player who is followed, if any. */
function drawScene(time, subject) {
  aim(mapAt(time), camera.isTracking ? subject?.place : null);
  const feet = subject ? subject.place[2] - FEET : null;
  const ceiling = subject ? feet + HEADROOM : view.ceiling;
  pen.globalAlpha = 1;
  drawFloors(ceiling, feet);

  const present = Map.groupBy(tracksAt(time), (track) => track.kind);
  const draw = (kind) => drawTracks(present.get(kind) ?? [], time, ceiling);
  ["brush", "item"].forEach(draw);
  if (subject) drawPath(view.subject, time);
  drawEffects(time, ceiling);
  ["monster", "shot"].forEach(draw);
  figures = draw("player");

  for (const kill of killsUntil(time, KILL_MARK)) {
    pen.globalAlpha = 1 - (time - kill.time) / KILL_MARK;
    drawKill(kill);
  }
  pen.globalAlpha = 1;
  const isNear = view.kill && Math.abs(time - view.kill.time) < CHOSEN_MARK && roundStart(time) === roundStart(view.kill.time);
  const marks = isNear ? drawKill(view.kill) : [];
  const isNamedByMark = ({ slot }) => time === view.kill?.time && marks.some((mark) => mark.slot === slot);
  const turn = ({ slot }) => (slot === view.subject ? 0 : slot);
  drawLabels([...marks, ...figures.filter((figure) => !isNamedByMark(figure)).sort((a, b) => turn(a) - turn(b))]);
}
