import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { csvText } from "../src/metrics.js";
import { interval } from "../src/results.js";
import { percent } from "../src/words.js";
import { grouser, hostileCourse, launch, open, overflow, scratch } from "./support.js";

const folder = scratch();
const browser = await launch();
after(() => browser.close());
writeFileSync(join(folder, "wall.csv"), "x,z\n0,0\n0,2.5\n");
const shippedPolicy = join(import.meta.dirname, "../../policies/nubot.json");

/** Evaluates, and opens the report with no network. */
async function report(context, words, ...names) {
  const out = grouser(folder, `eval --each-episode --report report.html ${words}`, ...names);
  const address = pathToFileURL(join(folder, "report.html")).href;
  const { page, faults } = await open(browser, address, { offline: true });
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return { page, rows: JSON.parse(out).results };
}

const seconds = (page) => page.locator("#scrubber").evaluate((input) => input.valueAsNumber);
const near = (value, expected, tolerance) =>
  assert.ok(Math.abs(value - expected) <= tolerance, `${value} is not ${expected}`);

test("a sound policy's report agrees with the results, and plays", async (context) => {
  const words = "fixed default --course stairs45-up --course flat --episodes 50";
  const { page, rows } = await report(context, words);
  assert.equal(
    await page.innerText(".verdict.good h1"),
    "default got through in 100 of 100 episodes.",
  );
  const findings = await page.locator(".finding strong").allInnerTexts();
  assert.deepEqual(findings.slice(0, 2), ["Under 7.1%", "stairs45-up"]);
  assert.match(findings[2], /× gentler$/);
  const cells = await page.locator("#metrics tbody tr").first().locator("td").allInnerTexts();
  const { mean, sd } = rows[0].pitch_travel;
  assert.deepEqual(cells.slice(0, 2), ["50", `${mean.toFixed(2)} ±${sd.toFixed(2)}`]);

  // It opens at the hardest jolt of the worst episode, with both controllers in it.
  const rates = rows[1].each_episode.peak_pitch_rate;
  const peak = Math.max(...rates);
  assert.equal(await page.innerText("#showing"), `stairs45-up, episode ${rates.indexOf(peak)}`);
  near(parseFloat(await page.innerText("[data-plot=rate] .tag.colour-0")), peak, 0.011);
  const listed = (await page.locator(".episode b").allInnerTexts()).map((text) => text.slice(5, 9));
  assert.deepEqual(listed, listed.toSorted().reverse());
  const [fixed, learned] = await page.locator("#panels .panel").all();
  assert.equal((await fixed.boundingBox()).y, (await learned.boundingBox()).y);

  // A click on one plot moves the robots, the scrubber and the other plots.
  const timeline = page.locator("[data-plot=front] .chart");
  const { width } = await timeline.boundingBox();
  await timeline.click({ position: { x: 48 + (width - 48) / 2, y: 30 } });
  near(await seconds(page), (await page.getAttribute("#scrubber", "max")) / 2, 0.1);
  const pitch = parseFloat(await page.innerText("[data-plot=pitch] .tag.colour-1"));
  assert.ok(pitch > 30, "halfway, it is on the stairs");
  const pose = await fixed.locator(".robot").getAttribute("transform");
  near(-pose.match(/rotate\((.*)\)/)[1], pitch, 0.51);
  assert.equal(await page.innerText("[data-plot=front] .tag.colour-1"), "−21°");
  assert.match(await learned.locator(".contacts").getAttribute("d"), /^M/);
  assert.match(await learned.locator(".seen").getAttribute("d"), /^(M[^M]+){20,}$/);

  await page.locator("#scrubber").fill("2");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await page.waitForFunction(() => document.querySelector("#scrubber").valueAsNumber > 2.2);
  await page.evaluate(() => document.querySelector("#play").click());
  const paused = await seconds(page);
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  assert.equal(await seconds(page), paused);

  await page.setViewportSize({ width: 360, height: 700 });
  await page.waitForFunction(() => document.querySelector(".chart svg").width.baseVal.value < 360);
  assert.equal(await overflow(page), 0);
});

test("a fall is the headline, and one click away", async (context) => {
  const words = "fixed:45,0 fixed:0,0 --course flat --course wall.csv --episodes 2";
  const { page } = await report(context, words);
  assert.equal(
    await page.innerText(".verdict.bad h1"),
    "fixed:45,0 tipped over in 2 of 4 episodes.",
  );
  assert.equal(await page.locator("#courses h3").first().innerText(), "wall.csv");
  assert.match(await page.innerText(".findings"), /beyond this robot’s safe limits/);
  await page.locator(".episode").last().click();
  assert.match(await page.innerText("#showing"), /^flat/);
  await page.getByText("Watch the worst episode").click();
  assert.match(await page.innerText("#showing"), /^wall.csv/);
  assert.equal(await page.locator("#panels .pill").first().innerText(), "Tipped over");
  await page.locator("#subjects button").last().click();
  assert.match(await page.innerText("h1"), /^fixed:0,0 /);
});

test("the ratio is over the episodes that both controllers finish", async (context) => {
  const words = "default fixed:0,0 --course random --course stairs45-up --episodes 40";
  const { page, rows } = await report(context, words);
  const pairs = [0, 2].flatMap((row) => {
    const both = [rows[row].each_episode, rows[row + 1].each_episode];
    return [...both[0].outcome.keys()]
      .filter((index) => both.every(({ outcome }) => outcome[index] === "reached"))
      .map((index) => both.map(({ peak_pitch_rate }) => peak_pitch_rate[index]));
  });
  assert.ok(pairs.length < rows[0].reached + rows[2].reached, "some episodes have no pair");
  const [own, other] = [0, 1].map((side) => pairs.reduce((sum, pair) => sum + pair[side], 0));
  const finding = page.locator(".finding").last();
  assert.equal(await finding.locator("strong").innerText(), `${(other / own).toFixed(1)}× gentler`);
  assert.ok(
    (await finding.innerText()).includes(`the ${pairs.length} episodes that both finished`),
  );
});

test("no ratio is shown for too few paired episodes", async (context) => {
  const { page } = await report(context, "default fixed --course stairs45-up --episodes 3");
  const text = await page.locator(".finding").last().innerText();
  assert.doesNotMatch(text, /×|As smooth/);
  assert.match(text, /needs 10 episodes that both finished, and there are 3/);
});

test("a cross slope is in the verdict, the course row, the table and the CSV", async (context) => {
  const metadata = [
    "grouser_course_format = 2",
    "cross_slope_deg = 40.0",
    "left_right_difference_m = 0.235",
    "cross_slope_at_m = 0",
  ];
  const comments = metadata.map((line) => `# ${line}\n`).join("");
  writeFileSync(join(folder, "bank.csv"), `${comments}x,z\n0,0\n1,0\n`);
  const { page } = await report(context, "fixed --course flat --course bank.csv --episodes 50");
  assert.equal(await page.textContent(".verdict.warn .label"), "Cross slope not simulated");
  for (const section of [".limits", "#courses", "#metrics"])
    assert.match(await page.innerText(`${section} .cross-slope`), /40° cross slope, 0.23 m/);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#csv")]);
  const [header, flat, bank] = readFileSync(await download.path(), "utf8").split("\r\n");
  assert.match(header, /,cross_slope_deg,left_right_difference_m$/);
  assert.match(flat, /,,$/);
  assert.match(bank, /,40,0.235$/);
});

test("stopping short of a hazard passes, and the reflex's events show", async (context) => {
  const words = "default --course hazard-cliff --reflex default --conditions lidar --episodes 5";
  const { page, rows } = await report(context, words);
  const stopped = rows[0].each_episode.outcome.indexOf("stuck");
  await page.locator(".episode", { hasText: `episode ${stopped}` }).click();
  assert.equal(await page.innerText("#panels .pill"), "Stopped short");
  assert.equal(await page.innerText("h1"), "default stayed upright in 5 of 5 episodes.");
  assert.equal(await page.textContent(".verdict.warn .label"), "Too few episodes to tell");
  assert.ok((await page.locator(".lane .held").count()) > 0);
  await page.locator(".event", { hasText: "Edge ahead" }).click();
  assert.match(await page.innerText("#panels .status"), /^Edge ahead/);
  assert.match(await page.getAttribute("#panels .unseen", "d"), /^M/);
});

test("a run folder gives the learning curve, and a broken one only a note", async (context) => {
  const small =
    "--validation-episodes 8 --ppo-robots 256 --ppo-horizon 8 --ppo-minibatch-size 1024";
  grouser(folder, `train --out run --steps 10000 --validations 2 --reflex-samples 0 ${small}`);
  mkdirSync(join(folder, "broken"));
  copyFileSync(shippedPolicy, join(folder, "broken/policy.json"));
  writeFileSync(join(folder, "broken/curve.csv"), "decisions,reached_share\n1,half\n");
  const words = "run/policy.json broken/policy.json --course flat --episodes 1";
  const { page } = await report(context, words);
  const line = await page.locator("#learning .line.validated").first().getAttribute("d");
  assert.equal(line.split(" ").length, 2 * 2, "a point for each validation");
  assert.match(await page.innerText("#learning .warn"), /broken\/curve.csv:2/);
});

test("names stay text in the page, the CSV file and the animation", async (context) => {
  const course = hostileCourse(folder);
  const policy = '=cmd|"calc",<b>&.json';
  copyFileSync(shippedPolicy, join(folder, policy));
  const { page } = await report(context, "--episodes 1 --animation a.svg --course", course, policy);
  assert.equal(await page.textContent("h1 b"), policy);
  assert.equal(await page.textContent("#courses h3"), course);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "nubot: Grouser report");

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#csv")]);
  const [header, row] = readFileSync(await download.path(), "utf8").split("\r\n");
  assert.match(header, /^\ufeffcourse,controller,episodes,reached,.*,pitch_travel_mean,/);
  assert.ok(row.includes(`.csv","'=cmd|""calc"",<b>&.json",1,1,`), row);

  const picture = await open(browser, pathToFileURL(join(folder, "a.svg")).href);
  assert.equal(await picture.page.textContent(".title"), policy);
  assert.ok((await picture.page.title()).includes(course));
  assert.deepEqual(picture.faults, []);
  await picture.page.close();
});

test("the animation climbs the stairs with no script", async () => {
  grouser(folder, "eval fixed --course stairs45-up --episodes 1 --animation a.svg");
  assert.doesNotMatch(readFileSync(join(folder, "a.svg"), "utf8"), /<script|href=/);
  const { page } = await open(browser, pathToFileURL(join(folder, "a.svg")).href);
  const pitchAt = (time) =>
    page.evaluate(async (at) => {
      document.documentElement.pauseAnimations();
      document.documentElement.setCurrentTime(at);
      await new Promise(requestAnimationFrame);
      const { a, b } = document.querySelector(".body").getCTM();
      return (-Math.atan2(b, a) * 180) / Math.PI;
    }, time);
  assert.ok((await pitchAt(0)) < 10);
  assert.ok((await pitchAt(4)) > 35);
  await page.close();
});

test("no cell begins a formula", () => {
  for (const start of ["=", "+", "-", "@", "\t", "\r", " ="])
    assert.equal(csvText(`${start}1`), `"'${start}1"`);
  assert.equal(csvText("stairs-up"), '"stairs-up"');
});

test("the ends of an interval are where the score test just rejects", () => {
  for (const total of [7, 100, 1e6]) {
    for (const count of [1, 3, total - 1]) {
      for (const end of interval(count, total))
        near(Math.abs(count - total * end) / Math.sqrt(total * end * (1 - end)), 1.96, 1e-4);
    }
  }
});

test("one failure in a million does not read as none", () => {
  assert.deepEqual([0.999999, 1e-6, 1, 0.95].map(percent), ["99.9999%", "0.0001%", "100%", "95%"]);
});
