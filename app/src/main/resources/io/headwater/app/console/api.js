// The admin API, and the token that signs calls to it.

const TOKEN_KEY = "headwater-token";
const PATIENCE_MILLIS = 20_000;

/** The gateway did not answer at all. */
export class Unreachable extends Error {}

/** The gateway wants a token, or another one. */
export class Unauthenticated extends Error {}

export const session = {
  /** Whether a token was refused, as it is once the gateway has restarted. */
  expired: false,
  get signedIn() {
    return sessionStorage.getItem(TOKEN_KEY) !== null;
  },
  signOut() {
    sessionStorage.removeItem(TOKEN_KEY);
  },
};

/** Moves a token from the address to this tab's storage, and returns whether it did. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname);
  session.expired = !/^[!-~]+$/.test(token);
  if (!session.expired) sessionStorage.setItem(TOKEN_KEY, token);
  return !session.expired;
}

/** One JSON answer. A call with a body is a POST. */
export async function call(path, body, patienceMillis = PATIENCE_MILLIS) {
  const response = await send(path, body, AbortSignal.timeout(patienceMillis));
  return response.json().catch(unreachable);
}

/** Hands over each line of a JSON Lines answer as it comes, and returns the result line's value. */
export async function stream(path, body, onLine, signal) {
  const response = await send(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let result;
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return result;
    const lines = value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines.filter(Boolean).map((text) => JSON.parse(text))) {
      if ("error" in line) throw new Error(line.error);
      if ("result" in line) result = line.result;
      else onLine(line);
    }
  }
}

async function send(path, body, signal) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body && JSON.stringify(body),
    signal,
  }).catch(unreachable);
  if (response.ok) return response;
  const { message } = await response.json().catch(unreachable);
  if (response.status !== 401) throw new Error(message);
  if (token && token === sessionStorage.getItem(TOKEN_KEY)) {
    session.expired = true;
    session.signOut();
  }
  throw new Unauthenticated(message);
}

function unreachable() {
  throw new Unreachable("the gateway did not answer");
}
