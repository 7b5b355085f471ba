// While Label Studio is away, its page's calls wait and are tried again, so that the page never sees them fail.

const RETRY_AFTER = 1500; // milliseconds
const GATEWAY_ERRORS = [502, 503, 504]; // from a proxy whose Label Studio is away
const DUPLICATE = 409;
const AWAY_NOTICE =
  "Label Studio does not answer. Your corrections are kept, and are sent as soon as it is back. You need not reload.";

const plainFetch = window.fetch.bind(window);
let waitingCalls = 0;

function showNotice(name, text) {
  const found = document.getElementById(name);
  if (!text) return found?.remove();
  const notice = found ?? document.body.appendChild(document.createElement("div"));
  if (notice.textContent !== text)
    Object.assign(notice, { id: name, role: "alert", className: "cellrole-notice", textContent: text });
}

async function patientFetch(address, options) {
  for (let isRepeated = false; ; isRepeated = true) {
    const reply = await plainFetch(address, options).catch((error) => {
      if (error.name === "AbortError") throw error;
    });
    if (reply && !GATEWAY_ERRORS.includes(reply.status)) {
      if (!waitingCalls) showNotice("cellrole-away", "");
      // The first try was saved, and only its reply was lost.
      return isRepeated && reply.status === DUPLICATE ? Response.json({}) : reply;
    }
    showNotice("cellrole-away", AWAY_NOTICE);
    waitingCalls++;
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    waitingCalls--;
  }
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
