// Opens a page whose speculation rules name a URL of the gateway, then that URL itself, and prints
// what came of each. PrefetchTest runs it.

import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const [ingestUrl] = process.argv.slice(2);
const rules = { prefetch: [{ urls: [`${ingestUrl}?by=prefetch`] }] };

const site = createServer((request, response) => {
  response.setHeader("content-type", "text/html");
  response.end(`<!doctype html><title>A page</title><script type="speculationrules">${JSON.stringify(rules)}</script>`);
});
await new Promise((listening) => site.listen(0, "127.0.0.1", listening));

const browser = await chromium.launch({
  executablePath: process.env.PATH.split(delimiter).map((each) => join(each, "chromium")).find(existsSync),
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
try {
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  const prefetched = new Promise((done) =>
    devtools.on("Preload.prefetchStatusUpdated", (update) => /Ready|Failure/.test(update.status) && done(update)));
  await devtools.send("Preload.enable");
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  console.log((await prefetched).prefetchStatus);
  console.log("typed:", (await page.goto(`${ingestUrl}?by=hand`)).status());
} finally {
  await browser.close();
  site.close();
}
