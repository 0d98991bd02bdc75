// The list of events, and their marks on the time line. Both are made once and then stand still.

/** Rows are grouped, so that the browser can skip the groups that are out of sight. */
const GROUP = 100;
/** Marks of one kind that fall within the same one of this many parts of the time line are one. */
const MARK_PLACES = 300;

const storyRows = match.story.map(({ time, kind, text, killer }, index) => {
  const properties = { type: "button", className: kind, value: index, tabIndex: index ? -1 : 0 };
  const row = element("button", properties, element("time", {}, clock(time)), element("span", {}, text));
  if (killer) row.style.setProperty("--tint", playerAt(killer.slot, time)?.colour ?? "");
  return row;
});

function showStory() {
  for (let first = 0; first < storyRows.length; first += GROUP) {
    const group = element("div", {}, ...storyRows.slice(first, first + GROUP));
    group.style.setProperty("--rows", group.childElementCount);
    byId("feed").append(group);
  }
  const count = (kind) => {
    const { length } = match.story.filter((entry) => entry.kind === kind);
    return `${length} ${kind}${length === 1 ? "" : "s"}`;
  };
  byId("tally").textContent = count("kill") + (match.story.some(({ kind }) => kind === "error") ? `, ${count("error")}` : "");

  const share = (time) => time / Math.max(1, match.duration);
  const marked = [...match.story.entries()].slice(1).filter(([, { kind }]) => kind !== "kill");
  const places = Map.groupBy(marked, ([, { kind, time }]) => kind + Math.round(share(time) * MARK_PLACES));
  for (const [[index, { time, kind, text }]] of places.values()) {
    const mark = element("i", { className: kind, title: `${clock(time)} ${text}`, value: index });
    mark.style.left = `${100 * share(time)}%`;
    byId("marks").append(mark);
  }
}

/** How many rows are shown as past. */
let told = 0;

function showPast(time) {
  const count = storyUntil(time);
  for (const row of storyRows.slice(Math.min(told, count), Math.max(told, count))) row.classList.toggle("past", count > told);
  told = count;
}

/** Tab reaches one row only, and the arrows the rest. */
function makeTabStop(row) {
  byId("feed").querySelector("[tabindex='0']").tabIndex = -1;
  row.tabIndex = 0;
}

function markChosen(row) {
  byId("feed").querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
}

function scrollToPresent() {
  const row = storyRows[Math.max(0, storyUntil(view.time) - 1)];
  makeTabStop(row);
  row.scrollIntoView({ block: "center" });
}
