// While Label Studio is away, its page's calls wait and are tried again, so that the page never sees them fail.

const RETRY_AFTER = 1500; // milliseconds
const SUBMIT_POLL = 20; // milliseconds
const GATEWAY_ERRORS = [502, 503, 504]; // from a proxy whose Label Studio is away
const SIGNED_OUT = 401;
const DUPLICATE = 409;
const AWAY_NOTICE =
  "Label Studio does not answer. Your work is kept in this browser, and is sent when it is back, or on your next visit.";
const SIGNED_OUT_NOTICE = "Your login has ended. Your work is kept, and is sent as soon as you ";

const plainFetch = window.fetch.bind(window);
const screenHeaders = () => ({ "Cellrole-Screen": "1", "Cellrole-User": window.APP_SETTINGS.user.id });
let waitingCalls = 0;

function showNotice(name, text) {
  const found = document.getElementById(name);
  if (!text) return found?.remove();
  const notice = found ?? document.body.appendChild(document.createElement("div"));
  if (notice.textContent !== text)
    Object.assign(notice, { id: name, role: "alert", className: "cellrole-notice", textContent: text });
  return notice;
}

// The link opens another tab, so that this one keeps its sheet.
function noteLogin(reply) {
  if (reply.status !== SIGNED_OUT) return showNotice("cellrole-signed-out", "");
  if (document.getElementById("cellrole-signed-out")) return;
  const link = { href: `${labellingPage()?.[1] ?? ""}/user/login/`, target: "_blank" };
  showNotice("cellrole-signed-out", SIGNED_OUT_NOTICE).append(Object.assign(element("a", "", "sign in"), link));
}

async function patientFetch(address, options) {
  for (let isRepeated = false; ; isRepeated = true) {
    const reply = await plainFetch(address, options).catch((error) => {
      if (error.name === "AbortError") throw error;
    });
    const isAway = !reply || GATEWAY_ERRORS.includes(reply.status);
    if (isAway || !waitingCalls) showNotice("cellrole-away", isAway ? AWAY_NOTICE : "");
    if (!isAway) noteLogin(reply);
    // A duplicate means that the first try was saved, and only its reply was lost.
    if (!isAway && reply.status !== SIGNED_OUT)
      return isRepeated && reply.status === DUPLICATE ? Response.json({}) : reply;
    waitingCalls++;
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    waitingCalls--;
  }
}

// Submit first waits for the draft, and so would never reach the outbox. A draft that is stuck gives way, with no reply.
async function sendDraft(address, options) {
  const [stop, started] = [new AbortController(), Date.now()];
  const isStuck = () => waitingCalls || Date.now() - started > RETRY_AFTER;
  const watch = setInterval(() => window.Htx.isSubmitting && isStuck() && stop.abort(), SUBMIT_POLL);
  const givenUp = new Promise((resolve) => (stop.signal.onabort = () => resolve(null)));
  const sent = patientFetch(address, { ...options, signal: stop.signal }).catch(() => givenUp);
  return Promise.race([sent, givenUp]).finally(() => clearInterval(watch));
}

// Label Studio refuses a second annotation with the same id, so that trying again cannot double one.
function withUniqueId(body) {
  const digit = () => Math.floor(Math.random() * 16).toString(16);
  return JSON.stringify({
    unique_id: "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, digit),
    ...JSON.parse(body),
  });
}

// The browser keeps a marking until Label Studio has it, so that a reload loses nothing.
const unsaved = {
  keys: () => Object.keys(localStorage).flatMap((key) => /^cellrole (.*)/.exec(key)?.[1] ?? []),
  get: (key) => localStorage.getItem(`cellrole ${key}`),
  keep(key, text) {
    try {
      localStorage.setItem(`cellrole ${key}`, text);
    } catch {
      this.forget(key); // the storage is full, and an older copy would undo newer work
    }
  },
  forget: (key) => localStorage.removeItem(`cellrole ${key}`),
};
