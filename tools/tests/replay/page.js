// Uses replays as a viewer would. Arguments: the multiprogs command, and the browser.
"use strict";

const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { test } = require("node:test");
const { open, record } = require("./viewer.js");

const HOSTILE_NAME = "</script><img src=x onerror=alert(1)><!--";
const [LAPTOP, PHONE, SMALL_PHONE, PHONE_ON_ITS_SIDE] = [[1366, 650], [390, 750], [320, 568], [750, 340]];
const SIZES = [LAPTOP, PHONE, SMALL_PHONE, PHONE_ON_ITS_SIDE];

// As in id's mod, a suicide is back in the game at once. The fault comes 6 seconds into a map.
writeFileSync("odd.qc", `#include "multiprogs.qh"
  void sudden_kill() { self.frags -= 2; externcall(0, "respawn"); }
  void go_wrong() { error("out of cheese"); }
  void init() { hookfunction("ClientKill", sudden_kill); }
  void initents() { entity timer = spawn(); timer.think = go_wrong; timer.nextthink = 7; }`);

const crowd = record("crowd", "--bots 30 --seconds 100 --set teamplay=1 --set maxclients=32", [`1:join "${HOSTILE_NAME}"`]);
const eight = record("eight", "--bots 8 --seconds 10");
// Ada walks east under the balcony from 1.5 s, and is at its far wall well before 8 s.
const walk = record("walk", "--bots 0 --seconds 12", [
  "0:join Ada; join Eve",
  "0.5:place Ada -200 250 25; place Eve 0 -320 25; as Ada look 0 0",
  "1.5:as Ada +forward",
]);
const mishaps = record("mishaps", "--bots 0 --seconds 12 --addon odd.qc --addon instagib", [
  "0:join Bot1; join Bot10; join José",
  "2:as José kill",
  "3:addon unload instagib",
  "7:as Bot10 kill; as Bot1 kill",
  "8:as José kill; changelevel arena",
]);

const killsOf = (match) => match.events.filter((event) => event.type === "kill");
const brightness = ([red, green, blue]) => red + green + blue;

for (const size of [LAPTOP, PHONE]) {
  test(`a player is followed, with its path and its floor, at ${size}`, async (t) => {
    const page = await open(t, walk, "#t=2.7", size);
    const [walked, balcony, beneathIt] = [[0, 250], [150, 220], [150, 170]];
    assert.ok(brightness(await page.colourAt(balcony)) > brightness(await page.colourAt(beneathIt)));

    await page.getByRole("button", { name: "Ada", exact: true }).click();
    assert.deepEqual(await page.colourAt(balcony), await page.colourAt(beneathIt), "the balcony still hides her floor");
    for (const second of [2.7, 3.2]) {
      await page.scrubTo(second);
      const [label, view] = [await page.label("Ada"), await page.box("#view")];
      assert.ok(Math.abs(label.x - view.width / 2) < 2, `she is not in the middle at ${second} s`);
    }
    await page.scrubTo(11);
    await page.click("#fit");
    assert.match(await page.textContent("#status"), /^Ada · still for \d s\nat 49\d 250 24$/);
    const [red, , blue] = await page.colourAt(walked);
    assert.ok(red > blue, "her path is not drawn in her colour");
    await page.click("#release");
    assert.deepEqual(await page.colourAt(walked), await page.colourAt(balcony));

    const eve = await page.evaluate(() => project([0, -320]));
    await page.click("#view", { position: { x: eve[0], y: eve[1] } });
    assert.match(await page.textContent("#status"), /^Eve/);
  });
}

test("the map zooms and pans, and upper floors can be hidden", async (t) => {
  const page = await open(t, walk, "#t=1");
  const apart = async () => (await page.label("Eve")).x - (await page.label("Ada")).x;
  const [atFirst, view] = [await apart(), await page.box("#view")];
  await page.mouse.move(view.x + view.width / 2, view.y + view.height / 2);
  await page.mouse.wheel(0, -100);
  await page.waitForFunction(() => camera.zoom > 1);
  assert.ok(Math.abs((await apart()) / atFirst - 1.5) < 0.01);

  const { x } = await page.label("Ada");
  await page.mouse.down();
  await page.mouse.move(view.x + view.width / 2 + 50, view.y + view.height / 2);
  await page.mouse.up();
  assert.equal(Math.round((await page.label("Ada")).x - x), 50);

  await page.click("#fit");
  assert.equal(await apart(), atFirst);
  assert.notDeepEqual(await page.colourAt([150, 220]), await page.colourAt([150, 170]));
  await page.locator("#ceiling").press("PageDown");
  assert.deepEqual(await page.colourAt([150, 220]), await page.colourAt([150, 170]));
});

test("two fingers zoom", async (t) => {
  const page = await open(t, walk, "#t=1", PHONE);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...across) => session.send("Input.dispatchTouchEvent", { type, touchPoints: across.map((x, id) => ({ x, y: 200, id })) });
  await touch("touchStart", 150, 200);
  await touch("touchMove", 125, 225);
  await touch("touchEnd");
  await page.waitForFunction(() => Math.abs(camera.zoom - 2) < 0.01);
});

for (const size of SIZES) {
  test(`31 players fit at ${size}`, async (t) => {
    const page = await open(t, crowd, "#t=50", size);
    const assertInSight = async (locator) => {
      await locator.evaluate((node) => node.scrollIntoView({ block: "nearest" }));
      const isOnTop = await locator.evaluate((node) => {
        const { x, y, width, height } = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });
      assert.ok(isOnTop, `${locator} is cut off`);
    };
    assert.ok((await page.box("#scrubber")).width > Math.min(400, 0.9 * size[0]));
    assert.ok((await page.box("#view")).height > 200);
    assert.equal(await page.locator("#score button").count(), 31);
    await assertInSight(page.locator("#score td").last());
    await page.openTab("Events");
    assert.ok((await page.box("#feed")).height > 130);
    await assertInSight(page.locator("#feed button").last());
    await page.openTab("Legend");
    await assertInSight(page.locator("#legend li", { hasText: "monster" }));
    await assertInSight(page.locator("#speed"));
    const { scrollWidth, scrollHeight } = await page.evaluate(() => ({ scrollWidth: document.body.scrollWidth, scrollHeight: document.body.scrollHeight }));
    assert.deepEqual([scrollWidth, scrollHeight], size);

    for (const second of [20, 50, 80]) {
      await page.scrubTo(second);
      const labels = await page.labels();
      assert.ok(labels.length >= 8, `only ${labels.length} names are shown`);
      for (const [at, a] of labels.entries()) {
        const covered = labels.slice(at + 1).find((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
        assert.equal(covered, undefined, `${a.text} covers another name`);
      }
    }
  });
}

test("every kill is listed from the start, and the list stands still", async (t) => {
  const page = await open(t, crowd, "#t=0");
  const [kills, rows] = [killsOf(crowd), await page.texts("#feed .kill span")];
  assert.ok(kills.length > 200);
  assert.equal(rows.length, kills.length);
  kills.forEach(({ victim }, at) => assert.ok(rows[at].startsWith(`${victim} `), `${rows[at]} is not about ${victim}`));

  const row = page.locator("#feed .kill").nth(5);
  const before = await row.boundingBox();
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await page.locator("#feed .kill.past").nth(40).waitFor({ state: "attached" });
  assert.deepEqual(await row.boundingBox(), before);
});

for (const size of [LAPTOP, PHONE]) {
  test(`the keyboard chooses a kill, which is marked on the map, at ${size}`, async (t) => {
    const page = await open(t, crowd, "#t=0", size);
    await page.openTab("Events");
    await page.focus("#now");
    const kills = killsOf(crowd);
    const behind = kills.length - 1 - kills.findLastIndex((kill) => kill.killer);
    for (const key of ["Tab", "End", ...Array(behind).fill("ArrowUp"), "Enter"]) await page.keyboard.press(key);
    const { time, killer, victim } = kills.at(-1 - behind);
    assert.ok(Math.abs((await page.inputValue("#scrubber")) / 1000 - time) < 0.02);
    assert.ok((await page.label(`${killer} (killer)`)) && (await page.label(`${victim} (victim)`)));
  });
}

test("the last scores are the match's, by team, and names stay text", async (t) => {
  const page = await open(t, crowd, "#t=999");
  const rows = await page.scores();
  for (const team of ["red", "blue"]) {
    const members = crowd.players.filter((player) => player.team === team);
    const total = (column) => members.reduce((sum, player) => sum + player[column], 0);
    const expected = [[`Team ${team}`, total("frags"), total("deaths")], ...members.map(({ name, frags, deaths }) => [name, frags, deaths])];
    const first = rows.findIndex(([name]) => name === `Team ${team}`);
    assert.deepEqual(rows.slice(first, first + expected.length), expected.map((row) => row.map(String)));
    const labels = (await page.labels()).filter(({ text }) => members.some(({ name }) => name === text));
    assert.equal(new Set(labels.map(({ colour }) => colour)).size, 1);
  }
  assert.ok(rows.some(([name]) => name === HOSTILE_NAME));
  assert.equal(await page.locator("img").count(), 0);
});

test("no player has another's colour or the monsters'", async (t) => {
  const page = await open(t, eight, "#t=9");
  const players = await page.$$eval("#score button", (names) => names.map((name) => getComputedStyle(name).color.match(/\d+/g).map(Number)));
  const monster = await page.locator("#legend li", { hasText: "monster" }).locator("canvas")
    .evaluate((swatch) => [...swatch.getContext("2d").getImageData(12, 12, 1, 1).data].slice(0, 3));
  const colours = [monster, ...players];
  assert.equal(colours.length, 9);
  for (const [at, a] of colours.entries()) {
    for (const b of colours.slice(at + 1)) assert.ok(Math.hypot(...a.map((part, axis) => part - b[axis])) > 60, `${a} is near ${b}`);
  }
});

for (const size of [LAPTOP, PHONE]) {
  test(`maps, addons and errors are on the time line at ${size}`, async (t) => {
    const page = await open(t, mishaps, "#t=1", size);
    assert.equal(await page.textContent("#progs"), "progs.dat + odd.dat + instagib.dat");
    const marks = await page.$$eval("#marks i", (nodes) => nodes.map((mark) => mark.title));
    const expected = [/^0:03 instagib.dat unloaded/, /^0:05 .*out of cheese/s, /^0:05 odd.dat switched off/, /^0:08 Map arena/, /^0:08 odd.dat running again/];
    assert.equal(marks.length, expected.length, marks.join("\n"));
    expected.forEach((pattern, at) => assert.match(marks[at], pattern));

    await page.click("#marks .error");
    assert.equal(await page.textContent("#progs"), "progs.dat + odd.dat (switched off) + instagib.dat (unloaded)");
    assert.match(await page.innerText("#feed [aria-current]"), /out of cheese/);
  });
}

test("deaths go to the right players, up to a map's last moment", async (t) => {
  const page = await open(t, mishaps, "#t=0");
  assert.deepEqual(await page.texts("#feed .kill span"), ["José died", "Bot1 gave up", "Bot10 gave up", "José gave up"]);
  await page.locator("#feed .kill").last().click();
  assert.deepEqual(await page.scores(), [["Bot1", "-1", "1"], ["Bot10", "-1", "1"], ["José", "-3", "2"]]);
});

test("the address sets the playhead, and follows it", async (t) => {
  const page = await open(t, crowd, "#t=1:30");
  assert.equal(await page.textContent("#clock"), "1:30 / 1:40");
  for (const [asked, shown] of [["20", "0:20"], ["1m5s", "1:05"], ["0:01:02.5", "1:02"], ["90", "1:30"]]) {
    await page.evaluate((time) => (location.hash = `t=${time}`), asked);
    await page.getByText(`${shown} / 1:40`).waitFor();
  }
  await page.scrubTo(75.25);
  await page.click("#score button[value='3']");
  await page.waitForURL(/#t=1:15.250&player=3$/);
  const status = await page.textContent("#status");
  await page.reload();
  assert.deepEqual([await page.textContent("#status"), await page.textContent("#play")], [status, "Play"]);
  await page.click("#play");
  await page.waitForURL((url) => !url.hash.startsWith("#t=1:15"));
});
