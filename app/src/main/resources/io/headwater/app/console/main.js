// Keeps in touch with the gateway, and shows the view that the address names.

import { call, session, takeToken, Unauthenticated } from "./api.js";
import { capture } from "./capture.js";
import { devices } from "./devices.js";
import { h, render } from "./dom.js";
import { clock } from "./format.js";
import { letters } from "./letters.js";
import { logs } from "./logs.js";
import { overview } from "./overview.js";
import { unrouted } from "./unrouted.js";
import { notice, state, toast } from "./widgets.js";

const POLL_MILLIS = 3000;

// Loading a view again and again takes at most about a tenth of the gateway's time.
const REST_FACTOR = 10;

// A view has a title and draw(known). It may have load(), which is called when it opens and then
// every `everyMillis` if it has that, and leave().
const VIEWS = new Map(Object.entries({ overview, devices, capture, unrouted, "dead-letters": letters, logs }));

let view = overview;
let known = null;
let heardAt = null;
let isLost = false;
let loadedAt = null;
let loadMillis = 0;
let loadFailure = null;
let isPolling = false;
let pollAgain = false;
let timer;

const part = (id) => document.getElementById(id);

function draw() {
  const wanted = (session.signedIn && VIEWS.get(location.hash.slice(1))) || overview;
  if (wanted !== view) {
    view.leave?.();
    view = wanted;
    loadedAt = loadFailure = null;
    render(part("view"));
    toast(null);
  }
  // These have a notice of their own, and the failure would outlast them.
  if (isLost || !session.signedIn) loadFailure = null;
  const name = known?.status.gateway_id;
  document.title = [isLost && "No connection", view.title, name, "Headwater"].filter(Boolean).join(" · ");
  document.body.classList.toggle("stale", isLost);
  render(part("gateway"), name);
  render(part("views"), session.signedIn && [...VIEWS].map(([id, each]) =>
    h("a", { href: `#${id}`, "aria-current": each === view ? "page" : null }, each.title)));
  render(part("link"), linkState());
  render(part("lost"), isLost && h("p", h("strong", "No connection to the gateway. "),
    heardAt && `This is how it was at ${clock(heardAt)}. `, "Trying again; check the gateway and any SSH tunnel."));
  render(part("sign-in"), !session.signedIn && signIn());
  render(part("view"), loadFailure && notice("bad", "This view could not be loaded", loadFailure), known && view.draw(known));
}

function linkState() {
  if (isLost) return state("bad", "Offline");
  if (!session.signedIn) return state("idle", "Not signed in");
  return heardAt ? state("good", "Live") : state("idle", "Connecting");
}

function signIn() {
  return h("section.card.stack",
    h("h2", session.expired ? "Sign in again" : "Sign in to see more"),
    h("p", session.expired && "The gateway no longer takes this tab's token; it makes a new one at each start. ",
      "Run ", h("code", "headwater console"), " on the gateway and open the address that it prints. ",
      "That adds the forecast, graphs, devices, records, logs and controls."));
}

async function ask() {
  if (session.signedIn) {
    try {
      return await call("api/console/overview", {});
    } catch (error) {
      if (!(error instanceof Unauthenticated)) throw error;
    }
  }
  try {
    return { status: await call("api/status") };
  } catch (error) {
    if (error instanceof Unauthenticated) return null;
    throw error;
  }
}

/** Loads the view's data apart from the polling, so that a slow view never hides a lost connection. */
function loadView() {
  const isDue = loadedAt === null || performance.now() - loadedAt >= Math.max(view.everyMillis ?? Infinity, REST_FACTOR * loadMillis);
  if (!session.signedIn || !view.load || !isDue) return;
  const loading = view;
  const began = performance.now();
  loadedAt = Infinity;
  loading.load().then(() => null, (error) => error.message).then((failure) => {
    if (view !== loading) return;
    loadMillis = performance.now() - began;
    loadFailure = failure;
    loadedAt = failure ? null : performance.now();
    draw();
  });
}

/** Polls the gateway: one request at a time, and none while the tab is hidden. */
async function poll() {
  clearTimeout(timer);
  pollAgain = isPolling;
  if (isPolling || (document.hidden && heardAt)) return;
  isPolling = true;
  try {
    known = await ask();
    heardAt = Date.now();
    isLost = false;
  } catch {
    isLost = true;
  }
  isPolling = false;
  timer = setTimeout(poll, pollAgain ? 0 : POLL_MILLIS);
  draw();
  if (!isLost) loadView();
}

function navigate() {
  draw();
  loadView();
  poll();
}

// A new token means a new run of the gateway, so nothing that the page has kept is true.
addEventListener("hashchange", () => (takeToken() ? location.reload() : navigate()));
addEventListener("redraw", draw);
addEventListener("refresh", poll);
document.addEventListener("visibilitychange", poll);
takeToken();
navigate();
