// The way between map units and the canvas's CSS pixels.

const canvas = byId("view");
const pen = canvas.getContext("2d");

/** The most pixels that a unit can take. */
const CLOSEST = 4;

const camera = {
  map: null,
  width: 1,
  height: 1,
  /** The point of the map that is in the middle. */
  centre: [0, 0],
  /** At 1 the whole map fits. */
  zoom: 1,
  /** Pixels to a unit. */
  scale: 1,
  /** Whether the centre goes with the subject. Panning ends that. */
  isTracking: false,
};

const rectangle = ([[west, south], [east, north]]) => [[west, south], [west, north], [east, north], [east, south]];

for (const map of match.maps) {
  if (!map.models[0].length) map.models[0].push(["rock", 0, rectangle(map.extent)]);
  const corners = map.models[0].flatMap(([, , outline]) => outline);
  [map.low, map.high] = [Math.min, Math.max].map((pick) =>
    corners.reduce((best, corner) => [pick(best[0], corner[0]), pick(best[1], corner[1])]));
}

/** Settles the camera for one frame. It never leaves the map, and centres whichever way that fits. */
function aim(map, target) {
  if (map !== camera.map) Object.assign(camera, { map, zoom: 1 });
  const [sizes, spans] = [[camera.width, camera.height], [0, 1].map((axis) => Math.max(1, map.high[axis] - map.low[axis]))];
  const fitting = 0.92 * Math.min(sizes[0] / spans[0], sizes[1] / spans[1]);
  camera.zoom = clamp(camera.zoom, 1, CLOSEST / fitting);
  camera.scale = fitting * camera.zoom;
  camera.centre = [0, 1].map((axis) => {
    const middle = (map.low[axis] + map.high[axis]) / 2;
    const slack = (spans[axis] / 2) * (1 - 1 / camera.zoom ** 2);
    return clamp((target ?? camera.centre)[axis], middle - slack, middle + slack);
  });
}

function project([x, y]) {
  const { width, height, centre, scale } = camera;
  return [width / 2 + (x - centre[0]) * scale, height / 2 - (y - centre[1]) * scale];
}

const isOnScreen = ([x, y]) => x >= 0 && y >= 0 && x <= camera.width && y <= camera.height;

function panBy(right, down) {
  camera.centre = [camera.centre[0] - right / camera.scale, camera.centre[1] + down / camera.scale];
}

/** Zooms so that what is under a pixel stays there. */
function zoomBy(factor, [x, y] = [camera.width / 2, camera.height / 2]) {
  const [right, down] = [x - camera.width / 2, y - camera.height / 2];
  const change = clamp(factor, 1 / camera.zoom, CLOSEST / camera.scale);
  panBy(-right, -down);
  camera.zoom *= change;
  camera.scale *= change;
  panBy(right, down);
}

function fitCanvas() {
  [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(1, size));
  [canvas.width, canvas.height] = [camera.width, camera.height].map((size) => Math.ceil(size * devicePixelRatio));
}
