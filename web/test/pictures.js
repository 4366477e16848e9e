// Makes the README's animation and the screenshots of docs/report.md, in the folder that it is given.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { grouser, launch, open, scratch, serve } from "./support.js";

const images = resolve(process.argv[2]);
const folder = scratch();
grouser(folder, "eval fixed default --course up33-down45 --animation", join(images, "stairs.svg"));

const browser = await launch();
const courses = "--course stairs45-down --course random";
grouser(folder, `eval default fixed geometric ${courses} --conditions field --report report.html`);
const report = await open(browser, pathToFileURL(join(folder, "report.html")).href);
const { y, height } = await report.page.locator("[data-plot=rate]").boundingBox();
const clip = { x: 0, y: 0, width: 1200, height: y + height + 4 };
await report.page.screenshot({ path: join(images, "report.png"), fullPage: true, clip });

const server = await serve(folder, "--conditions", "lidar");
const { page } = await open(browser, server.address, { viewport: { width: 1200, height: 720 } });
await page.keyboard.down("ArrowRight");
await page.waitForFunction(() => parseFloat(document.querySelector("#pitch").textContent) > 25);
await page.screenshot({ path: join(images, "play.png") });
await browser.close();
server.stop();
