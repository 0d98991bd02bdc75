// Records matches and opens their pages, all in one browser.
"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { after, before } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [multiprogs, executablePath] = process.argv.slice(2);
/** Only a page that is broken waits this long. */
const PATIENCE = 120_000;

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
});
after(() => browser.close());

/** Plays a match, and gives its JSON with the `address` of its page. */
function record(name, options, commands = []) {
  const args = ["run", "--json", "--replay", `${name}.html`, ...options.split(" "), ...commands.flatMap((line) => ["--at", line])];
  const { stdout } = spawnSync(multiprogs, args, { encoding: "utf8", maxBuffer: Infinity });
  return { ...JSON.parse(stdout), address: pathToFileURL(`${name}.html`).href };
}

/** Runs in the page before its own script, and keeps the box of each text in the canvas's last frame. */
function noteLabels() {
  const methods = CanvasRenderingContext2D.prototype;
  const { fillText, clearRect } = methods;
  methods.clearRect = function (...area) {
    globalThis.written = [];
    clearRect.apply(this, area);
  };
  methods.fillText = function (text, x, y) {
    const size = this.measureText(text);
    const [left, right] = [x - size.actualBoundingBoxLeft, x + size.actualBoundingBoxRight];
    const [top, bottom] = [y - size.actualBoundingBoxAscent, y + size.actualBoundingBoxDescent];
    globalThis.written.push({ text, x, y, left, right, top, bottom, colour: this.fillStyle });
    fillText.call(this, text, x, y);
  };
}

/** Opens a page for one test, which fails if the page throws or asks for any other file. */
async function open(test, { address }, fragment, [width, height] = [1366, 650]) {
  const isPhone = Math.min(width, height) < 500;
  const page = await browser.newPage({ viewport: { width, height }, hasTouch: isPhone, isMobile: isPhone });
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.addInitScript(noteLabels);
  await page.goto(address + fragment);
  return Object.assign(page, {
    texts: (selector) => page.locator(selector).allTextContents(),
    box: (selector) => page.locator(selector).boundingBox(),
    labels: () => page.evaluate(() => written),
    label: async (text) => (await page.labels()).find((label) => label.text === text),
    scores: () => page.$$eval("#score tr", (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
    scrubTo: (seconds) => page.locator("#scrubber").fill(String(Math.round(1000 * seconds))),
    /** The red, green, blue and alpha of the canvas at a point of the map. */
    colourAt: (point) => page.evaluate((at) => [...pen.getImageData(...project(at), 1, 1).data], point),
    /** Shows a panel, in a layout that has room for one at a time. */
    async openTab(name) {
      const tab = page.locator("nav").getByText(name);
      if (await tab.isVisible()) await tab.click();
    },
  });
}

module.exports = { open, record };
