// Paints the map. That is slow on a large one, so the picture is kept for as long as it serves.

const LIQUIDS = { water: "#2b6cb0b0", slime: "#4d8b31c0", lava: "#d9480fe0" };
const SUBJECT_FLOOR = "#566b94";
/** What is above the ceiling shows only where nothing lies beneath it. */
const OVERHEAD = "#191d26";
/** Floors whose heights differ by less than this are painted as one. */
const BAND = 8;
/** From a player's origin to its feet, and how far above and below them its floor reaches. */
const [FEET, HEADROOM, STOREY] = [24, 56, 112];
/** The picture is this many pixels larger than the canvas on each side, to pan into. */
const MARGIN = 160;

/** Lower floors are darker. `share` runs from 0 to 1. */
const shade = (share) => `hsl(218 16% ${17 + 21 * share}%)`;

function pathOf(outlines) {
  const path = new Path2D();
  for (const [first, ...rest] of outlines) {
    path.moveTo(...first);
    for (const corner of rest) path.lineTo(...corner);
    path.closePath();
  }
  return path;
}

/** A map's floors as one path for each height and kind, lowest first. */
function layersOf(map) {
  const band = (z) => Math.floor(z / BAND) * BAND;
  const layer = (floors) => ({ kind: floors[0][0], z: band(floors[0][1]), path: pathOf(floors.map((floor) => floor[2])) });
  return (map.layers ??= [...Map.groupBy(map.models[0], ([kind, z]) => kind + band(z)).values()]
    .map(layer)
    .sort((a, b) => a.z - b.z));
}

let picture = { paper: new OffscreenCanvas(1, 1) };

/** The first `shown` layers are painted, and of those the ones from `lit` on are the subject's. */
function paintPicture(shown, lit) {
  const { paper } = picture;
  const { map, scale, centre, width, height } = camera;
  [paper.width, paper.height] = [width, height].map((size) => Math.ceil((size + 2 * MARGIN) * devicePixelRatio));
  const brush = paper.getContext("2d");
  brush.scale(devicePixelRatio, devicePixelRatio);
  brush.transform(scale, 0, 0, -scale, ...project([0, 0]).map((pixel) => pixel + MARGIN));

  const layers = layersOf(map);
  brush.fillStyle = OVERHEAD;
  for (const { path } of layers.slice(shown)) brush.fill(path);
  // Shading by rank rather than by height keeps levels apart under one tall tower.
  for (const [rank, { kind, path }] of layers.slice(0, shown).entries()) {
    if (kind === "rock") {
      // A shadow to the south-east shows the edge of each level.
      brush.save();
      brush.translate(1.5 / scale, -1.5 / scale);
      brush.fillStyle = "#0b0d1290";
      brush.fill(path);
      brush.restore();
    }
    brush.fillStyle = LIQUIDS[kind] ?? (rank >= lit ? SUBJECT_FLOOR : shade(rank / layers.length));
    brush.fill(path);
  }
  return { paper, centre };
}

/** `feet` is the height of the subject's, if there is one. */
function drawFloors(ceiling, feet) {
  const layersUpTo = (height) => countUntil(layersOf(camera.map), height, (layer) => layer.z);
  const [shown, lit] = [layersUpTo(ceiling), layersUpTo((feet ?? Infinity) - STOREY)];
  const key = [camera.map.name, camera.scale, canvas.width, canvas.height, shown, lit].join();
  const drift = () => project(picture.centre).map((pixel, axis) => pixel - [camera.width, camera.height][axis] / 2);
  if (key !== picture.key || drift().some((pixels) => Math.abs(pixels) > MARGIN)) {
    picture = { key, ...paintPicture(shown, lit) };
  }
  // At whole pixels the picture is copied, which is sharper and faster than resampling it.
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture.paper, ...drift().map((pixels) => Math.round((pixels - MARGIN) * devicePixelRatio)));
  pen.scale(devicePixelRatio, devicePixelRatio);
}
