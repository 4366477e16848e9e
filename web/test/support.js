// The built program and a headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const program = process.env.GROUSER_PROGRAM ?? join(import.meta.dirname, "../../build/grouser");

/** A folder that lasts as long as this process. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "grouser-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Returns standard output. `words` are split at spaces, and `names` are not. */
export function grouser(cwd, words, ...names) {
  const all = [...words.split(" "), ...names, "--threads", "1"];
  return execFileSync(program, all, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Starts `grouser play`, and waits for its address. */
export async function serve(cwd, ...words) {
  const child = spawn(program, ["play", ...words], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const stop = () => child.kill("SIGKILL"); // SIGTERM would save the drive.
  process.on("exit", stop);
  const [line] = await once(createInterface({ input: child.stderr }), "line");
  const address = line.match(/http:\S+/)?.[0];
  assert.ok(address, line);
  return { address, stop };
}

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  assert.ok(executablePath, "chromium is not on the PATH");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** `faults` gathers the page's errors, and its requests for anything but `address`. */
export async function open(browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  page.setDefaultTimeout(90_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.goto(address);
  return { page, faults };
}

/** How far the page reaches past the window's right edge. */
export function overflow(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
}

/** Writes a step of 5 cm under a name that would run as markup, and returns that name. */
export function hostileCourse(folder) {
  const name = `</script><img src=x onerror="document.title='ran'"><!--<script>&amp;.csv`;
  mkdirSync(join(folder, "<"));
  writeFileSync(join(folder, name), "x,z\n0,0\n0,0.05\n");
  return name;
}
