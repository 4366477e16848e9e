import assert from "node:assert/strict";
import { after, test } from "node:test";
import { grouser, hostileCourse, launch, open, overflow, scratch, serve } from "./support.js";

const folder = scratch();
const course = hostileCourse(folder);
const server = await serve(folder, "--course", "flat", "--course", course);
const browser = await launch();
const { page, faults } = await open(browser, server.address, {
  viewport: { width: 360, height: 400 },
});
after(async () => {
  await browser.close();
  server.stop();
});

/** Waits until an element's text is as wanted. */
const shows = (id, pattern) =>
  page.locator(id, { hasText: pattern }).waitFor({ state: "attached" });
/** Waits until a gauge has passed a value, on its way up (1) or down (-1). */
const passes = (id, value, way) =>
  page.waitForFunction(
    (goal) =>
      goal.way *
        (parseFloat(document.querySelector(goal.id).textContent.replace("−", "-")) - goal.value) >
      0,
    { id, value, way },
  );
const gauge = async (id) => parseFloat((await page.textContent(id)).replace("−", "-"));
const sends = (wanted) => page.waitForRequest((request) => wanted(request.postDataJSON()));

test("the keys drive, and letting go stops", async () => {
  await page.keyboard.down("ArrowRight");
  await shows("#speed", /^0.15$/);
  await page.keyboard.down("Shift");
  await shows("#request", /^0.30$/);
  await page.keyboard.up("Shift");
  await page.keyboard.up("ArrowRight");
  await shows("#speed", /^0.00$/);
});

test("a flipper key takes over from the policy, and F hands back", async () => {
  const before = await gauge("#front");
  await page.keyboard.down("w");
  await passes("#front", before + 8, 1);
  await page.keyboard.up("w");
  assert.equal(await page.isChecked("#automatic"), false);
  await Promise.all([sends((message) => message.automatic), page.keyboard.press("f")]);
  await Promise.all([sends((message) => message.reflex === false), page.click("#reflex")]);
  await Promise.all([sends((message) => message.reflex), page.keyboard.press("x")]);
});

test("losing the focus stops the robot, though the key is still down", async () => {
  await page.keyboard.down("ArrowLeft");
  await passes("#speed", -0.01, -1);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await shows("#reason", /^No operator/);
  await shows("#speed", /^0.00$/);
  await shows("#banner", /Stopped/);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.keyboard.down("ArrowLeft"); // It repeats.
  await shows("#reason", /^$/);
  assert.equal(await gauge("#request"), 0);
  await page.keyboard.up("ArrowLeft");
});

test("a gamepad drives and moves flippers, until it is unplugged", async () => {
  const before = await gauge("#rear");
  await page.evaluate(() => {
    const buttons = Array.from({ length: 17 }, (_, index) => ({ pressed: index === 6 }));
    navigator.getGamepads = () => [
      null,
      { connected: true, mapping: "standard", axes: [0.05, -1], buttons },
    ];
  });
  await shows("#request", /^0.30$/);
  await passes("#rear", before - 5, -1);
  await page.evaluate(() => (navigator.getGamepads = () => []));
  await shows("#speed", /^0.00$/);
});

test("the picker changes the course, and shows names as text", async () => {
  assert.equal(await page.locator("#course option").nth(1).textContent(), course);
  assert.equal(await page.locator("img").count(), 0);
  await page.selectOption("#course", "stairs45-up");
  await page.locator('.ground[d*="-1000L"]').waitFor();
  await page.selectOption("#course", "random");
  await page.locator("#another").waitFor();
  assert.equal(await overflow(page), 0);
});

test("a saved drive is a log that the reflex reads", async () => {
  await page.click("#save");
  await shows("#saved", /Saved play-1.csv. Learning needs 3 falls/);
  assert.equal(
    await page.textContent("#saved code"),
    "grouser reflex train play-1.csv --robot nubot",
  );
  assert.match(grouser(folder, "reflex eval play-1.csv"), /play-1.csv/);
  assert.deepEqual(faults, []);
});

test("the page says when the program has gone", async () => {
  server.stop();
  await shows("#banner", /No answer/);
});
