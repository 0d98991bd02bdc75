// The playhead, and the address that follows it: `#t=1:30&player=3`.

/** Browsers refuse a page that rewrites its address much more often than this. */
const ADDRESS_INTERVAL = 500;

let isPlaying = false;

/** Shows the view as it now stands. */
function render() {
  const { time } = view;
  const subject = view.subject === null ? null : whereabouts(view.subject, time);
  showPanels(time, subject);
  showPast(time);
  drawScene(time, subject);
  byId("scrubber").value = time;
  const position = `${clock(time)} / ${clock(match.duration)}`;
  if (position !== byId("clock").textContent) byId("clock").textContent = byId("scrubber").ariaValueText = position;
}

function seek(time) {
  view.time = clamp(time, 0, match.duration);
  render();
  writeAddressSoon();
}

let animation;

function setPlaying(wanted) {
  isPlaying = wanted;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
  cancelAnimationFrame(animation);
  if (!isPlaying) return;
  if (view.time >= match.duration) seek(0);
  const advance = (before) => (now) => {
    // A tab that was hidden goes on from where it was.
    seek(view.time + Math.min(now - (before ?? now), 250) * byId("speed").value);
    if (view.time < match.duration) animation = requestAnimationFrame(advance(now));
    else setPlaying(false);
  };
  animation = requestAnimationFrame(advance(null));
}

/** Reads `90`, `90.5`, `1:30`, `1:02:03` or `1m30s`, and gives NaN for anything else. */
function parseTime(text) {
  const units = /^(?:(\d+)h)?(?:(\d+)m)?(?:([\d.]+)s)?$/.exec(text);
  const parts = units ? units.slice(1) : text.split(":");
  return Math.round(1000 * parts.reduce((sum, part) => 60 * sum + Number(part ?? 0), 0));
}

let addressTimer = null;

function writeAddressSoon() {
  addressTimer ??= setTimeout(() => {
    addressTimer = null;
    const time = Math.floor(view.time);
    const fraction = time % 1000 ? `.${String(time % 1000).padStart(3, "0")}` : "";
    history.replaceState(null, "", `#t=${clock(time)}${fraction}${view.subject === null ? "" : `&player=${view.subject}`}`);
  }, ADDRESS_INTERVAL);
}

/** An address with a time shows that moment, paused. A player is given by slot or by name. */
function obeyAddress(address) {
  const asked = new URLSearchParams(new URL(address).hash.slice(1));
  const time = asked.has("t") ? parseTime(asked.get("t")) : NaN;
  const isMeant = ({ slot, name }) => [String(slot), name].includes(asked.get("player"));
  const player = match.scores.find(([, players]) => players.some(isMeant))?.[1].find(isMeant);
  view.subject = player?.slot ?? null;
  camera.isTracking = true;
  seek(Number.isNaN(time) ? view.time : time);
  setPlaying(Number.isNaN(time));
  scrollToPresent();
}
