// What the pointer and the keyboard do, and the start of it all.

const STEP = 2000;
const ZOOM_STEP = 1.5;
/** Picking a player zooms in until a unit takes at least this many pixels. */
const FOLLOWING_SCALE = 0.4;
/** A press that moves fewer pixels than this is a click, and picks a player within PICKING_REACH. */
const [CLICK_SLACK, PICKING_REACH] = [6, 24];

function follow(slot) {
  view.subject = slot;
  camera.isTracking = slot !== null;
  if (slot !== null) zoomBy(Math.max(1, FOLLOWING_SCALE / camera.scale));
  seek(view.time);
}

/** Pauses at an event of the list, with a kill's victim in sight. */
function choose(index) {
  const entry = match.story[index];
  view.kill = entry.kind === "kill" ? entry : null;
  markChosen(storyRows[index]);
  setPlaying(false);
  seek(entry.time);
  const places = [entry.victim, entry.killer].filter(Boolean).map(({ at }) => at);
  if (places.every((at) => isOnScreen(project(at)))) return;
  camera.isTracking = false;
  camera.centre = [0, 1].map((axis) => (places[0][axis] + places.at(-1)[axis]) / 2);
  const spread = (axis) => Math.abs(places[0][axis] - places.at(-1)[axis]) * camera.scale;
  zoomBy(Math.min(1, (0.7 * camera.width) / spread(0), (0.7 * camera.height) / spread(1)));
  render();
}

function openTab(name) {
  document.body.dataset.tab = name;
  for (const tab of document.querySelectorAll("nav button")) tab.ariaPressed = tab.value === name;
  if (name === "events") scrollToPresent();
}

function zoom(factor, at) {
  zoomBy(factor, at);
  render();
}

function pan(right, down) {
  camera.isTracking = false;
  panBy(right, down);
  render();
}

function jump(time) {
  seek(time);
  scrollToPresent();
}

/** Calls `act` with the value of whichever matching element is clicked in a container. */
function onPick(container, selector, act) {
  container.onclick = ({ target }) => target.closest(selector) && act(target.closest(selector).value);
}

/** One pointer pans or picks, and two pinch. */
function listenToGestures() {
  const pointers = new Map();
  const pixel = (event) => [event.offsetX, event.offsetY];
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixel(event));
    travelled = pointers.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixel(event)];
    if (!from) return;
    const other = [...pointers.values()].find((at) => at !== from);
    pointers.set(event.pointerId, to);
    travelled += distance(from, to);
    if (other) zoom(Math.max(1, distance(to, other)) / Math.max(1, distance(from, other)), other);
    else if (travelled >= CLICK_SLACK) pan(to[0] - from[0], to[1] - from[1]);
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerup = (event) => {
    if (!pointers.delete(event.pointerId) || travelled >= CLICK_SLACK) return;
    const reach = ({ at, radius }) => distance(at, pixel(event)) - radius;
    const [nearest] = figures.filter((figure) => reach(figure) < PICKING_REACH).sort((a, b) => reach(a) - reach(b));
    if (nearest) follow(nearest.slot);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(ZOOM_STEP ** clamp(-event.deltaY / 100, -1, 1), pixel(event));
  };
}

const KEYS = {
  ArrowLeft: () => jump(view.time - STEP),
  ArrowRight: () => jump(view.time + STEP),
  " ": () => setPlaying(!isPlaying),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  w: () => pan(0, 60),
  a: () => pan(60, 0),
  s: () => pan(0, -60),
  d: () => pan(-60, 0),
  Escape() {
    view.kill = null;
    markChosen(null);
    follow(null);
  },
};

onkeydown = (event) => {
  const isTheTargets = event.target.matches(event.key === " " ? "button, select" : "select, #ceiling");
  if (isTheTargets || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
};

byId("feed").onkeydown = (event) => {
  const leap = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
  if (!leap || !event.target.matches("button")) return;
  event.preventDefault();
  storyRows[clamp(Number(event.target.value) + leap, 0, storyRows.length - 1)].focus();
};
byId("feed").addEventListener("focusin", ({ target }) => target.matches("button") && makeTabStop(target));

onPick(byId("feed"), "button", choose);
onPick(byId("marks"), "i", (index) => {
  choose(index);
  openTab("events");
});
// A second click lets the player go, unless the map has been moved away from it.
onPick(byId("score"), "button", (slot) => follow(Number(slot) === view.subject && camera.isTracking ? null : Number(slot)));
onPick(document.querySelector("nav"), "button", openTab);
byId("release").onclick = () => follow(null);
byId("zoom-in").onclick = () => zoom(ZOOM_STEP);
byId("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
byId("fit").onclick = () => zoom(0);
byId("now").onclick = scrollToPresent;
byId("play").onclick = () => setPlaying(!isPlaying);
byId("path").onchange = render;
byId("scrubber").max = match.duration;
byId("scrubber").oninput = ({ target }) => jump(target.valueAsNumber);
byId("ceiling").oninput = ({ target }) => {
  view.ceiling = target.value === target.max ? Infinity : layersOf(camera.map)[target.value].z + BAND - 1;
  render();
};
onhashchange = ({ newURL }) => obeyAddress(newURL);
listenToGestures();

document.title = `${match.maps[0].name}: multiprogs replay`;
showLegend();
showStory();
fitCanvas();
obeyAddress(location.href);
new ResizeObserver(() => {
  fitCanvas();
  render();
}).observe(canvas);
