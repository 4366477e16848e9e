import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { constants } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { grouser, scratch, serve } from "./support.js";

const program = process.env.GROUSER_PROGRAM ?? join(import.meta.dirname, "../../build/grouser");
const folder = scratch();
writeFileSync(join(folder, "cliff.csv"), "x,z\n0,0\n0,-2\n");
const server = await serve(folder, "--robot", "marv", "--course", "cliff.csv");
const { origin, port, hostname } = new URL(server.address);
after(server.stop);

async function send(path, body, headers = { origin }) {
  const method = body === undefined ? "GET" : "POST";
  const sent = request(origin + path, { method, headers, agent: false });
  const [response] = await once(sent.end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
const ask = async (path, message) => JSON.parse((await send(path, JSON.stringify(message))).body);

test("it listens on loopback alone", () => {
  assert.equal(hostname, "127.0.0.1");
  const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${hex} 0+:0000 0A`, "g");
  const addresses = [...readFileSync("/proc/net/tcp", "utf8").matchAll(listening)];
  assert.deepEqual(
    addresses.map((match) => match[1]),
    ["0100007F"],
  );
});

test("it answers only its own page", async () => {
  const rebound = { host: `other.example:${port}`, origin: `http://other.example:${port}` };
  const strangers = [
    {},
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { origin: rebound.origin },
    rebound,
  ];
  for (const headers of strangers) assert.equal((await send("/save", "{}", headers)).status, 403);
  assert.equal((await send("/", undefined, { host: rebound.host })).status, 403);
  assert.equal((await send("/", undefined, { host: "localhost.example" })).status, 403);
  assert.deepEqual(readdirSync(folder), ["cliff.csv"]);
  const page = await send("/", undefined, { host: `localhost:${port}` });
  assert.equal(page.status, 200);
  assert.equal(page.headers["x-frame-options"], "DENY");
});

test("a bad message is refused with its cause", async () => {
  for (const body of [
    "{",
    "[]",
    '{"run":0,"speed":"fast"}',
    '{"run":0,"speed":1}',
    "[".repeat(900),
  ]) {
    const answer = await send("/tick", body);
    assert.equal(answer.status, 400, body);
    assert.ok(JSON.parse(answer.body).error);
  }
  assert.equal((await send("/tick", " ".repeat(2000))).status, 413);
  assert.match((await ask("/start", { course: -1, anew: false })).error, /no course/);
  assert.match((await ask("/save", {})).error, /nothing to save/);
});

test("a port that is taken is refused", async () => {
  await assert.rejects(
    serve(folder, "--port", port),
    /cannot listen on port \d+: Address already in use/,
  );
});

test("three falls make a log that reflex train accepts, beside earlier files", async () => {
  const flatOut = { run: 0, speed: 1, automatic: false, reflex: false, flippers: [0, 0] };
  for (let falls = 1; falls <= 3; falls++) {
    await ask("/start", { course: 0, anew: false });
    for (let state; (state = await ask("/tick", flatOut)).falls < falls; await setTimeout(50))
      assert.ok(state.frame[0] < 120_000, "two minutes on, it has not fallen");
  }
  writeFileSync(join(folder, "play-1.csv"), "mine");
  assert.deepEqual(await ask("/save", {}), { file: "play-2.csv", falls: 3 });
  assert.equal(readFileSync(join(folder, "play-1.csv"), "utf8"), "mine");
  assert.match(
    grouser(folder, "reflex train play-2.csv --robot marv --generations 2"),
    /wrote reflex.json/,
  );
});

/** Starts `grouser play` in a new directory, and requests `speed` for a few ticks. */
async function startDrive(speed, ...flags) {
  const directory = mkdtempSync(join(folder, "logs-"));
  const temporaryDirectory = mkdtempSync(join(folder, "temporary-"));
  const child = spawn(program, ["play", ...flags], {
    cwd: directory,
    env: { ...process.env, TMPDIR: temporaryDirectory },
    stdio: ["ignore", "ignore", "pipe"],
  });
  after(() => child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  const address = new URL((await lines.next()).value.match(/http:\S+/)[0]).origin;
  const post = async (path, message) => {
    const body = JSON.stringify(message);
    const headers = { origin: address };
    return (await fetch(address + path, { method: "POST", headers, body })).json();
  };
  const controls = { run: 0, speed, automatic: true, reflex: true, flippers: [0, 0] };
  while ((await post("/tick", controls)).logged_seconds < 0.3) await setTimeout(20);

  /** Sends `signal` twice, and returns the exit code and the last line of standard error. */
  const stop = async (signal) => {
    const exited = once(child, "exit");
    child.kill(signal);
    await setTimeout(5);
    child.kill(signal);
    return { code: (await exited)[0], message: (await lines.next()).value };
  };
  return { directory, temporaryDirectory, post, stop };
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} saves an unsaved drive`, async () => {
    const { directory, stop } = await startDrive(0.1);
    assert.deepEqual(await stop(signal), {
      code: 128 + constants.signals[signal],
      message: "Saved the drive as play-1.csv",
    });
    assert.match(readFileSync(join(directory, "play-1.csv"), "utf8"), /^[\d.]+,0\.1,/m);
  });
}

test("exit writes no file without unsaved operator input", async () => {
  const idle = await startDrive(0);
  await idle.stop("SIGINT");
  assert.deepEqual(readdirSync(idle.directory), []);
  const saved = await startDrive(0.1);
  await saved.post("/save", {});
  await saved.stop("SIGINT");
  assert.deepEqual(readdirSync(saved.directory), ["play-1.csv"]);
});

test("exit saves to the temporary directory if --logs is not writable", async () => {
  const { directory, temporaryDirectory, stop } = await startDrive(0.1, "--logs", "logs");
  writeFileSync(join(directory, "logs"), "a file where the directory should be");
  const { message } = await stop("SIGINT");
  assert.match(message, /cannot write logs\/play-1.csv: Not a directory/);
  assert.ok(message.endsWith(join(temporaryDirectory, "play-1.csv")), message);
  assert.deepEqual(readdirSync(temporaryDirectory), ["play-1.csv"]);
});
