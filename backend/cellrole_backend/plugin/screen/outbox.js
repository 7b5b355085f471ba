// The browser keeps each Submit and Update until Label Studio has answered it. What a closed tab left is sent on that
// person's next visit, before any sheet is handed out.

const SERVER_ERROR = 500;
const outboxPrefix = () => `outbox ${window.APP_SETTINGS.user.id} `;
let savesUnderWay = 0;
let leftOverSent;

// `sheet` has the key of its unsaved marking, and its name.
async function sendThroughOutbox(address, options, sheet) {
  const key = outboxPrefix() + sheet.key;
  unsaved.keep(
    key,
    JSON.stringify({ address: String(address), method: options.method, body: options.body, at: Date.now(), sheet }),
  );
  savesUnderWay++;
  const reply = await patientFetch(address, options).finally(() => savesUnderWay--);
  if (reply.status < SERVER_ERROR) unsaved.forget(key);
  return reply;
}

function sendLeftOver() {
  return window.APP_SETTINGS?.user?.id && (leftOverSent ??= emptyOutbox());
}

async function emptyOutbox() {
  const told = [];
  for (const key of unsaved.keys().filter((each) => each.startsWith(outboxPrefix()))) {
    const { address, method, body, at, sheet } = JSON.parse(unsaved.get(key)) ?? {};
    if (!address) continue; // another tab has just sent it
    const headers = {
      ...screenHeaders(),
      "Content-Type": "application/json",
      "Cellrole-Waited": Math.max(Date.now() - at, 0),
    };
    const { ok, status } = await patientFetch(address, { method, headers, body });
    if (status < SERVER_ERROR) unsaved.forget(key);
    if (ok || status === DUPLICATE) unsaved.forget(sheet.key);
    const refusal =
      status < SERVER_ERROR
        ? "Label Studio refused them, as it does when a task is deleted"
        : "it is tried again on your next visit";
    if (ok) told.push(`✓ Your labels of ${sheet.name} have now been saved.`);
    else if (status === DUPLICATE) told.push(`${sheet.name} has been saved in the meantime, and stays as it is.`);
    else told.push(`Your labels of ${sheet.name} are not saved: ${refusal}.`);
  }
  if (!told.length) return;
  const notice = showNotice("cellrole-outbox", told.join(" "));
  notice.classList.toggle(
    "good",
    told.every((text) => text.startsWith("✓")),
  );
  notice.append(Object.assign(element("button", "", "Close"), { onclick: () => notice.remove() }));
}

addEventListener("DOMContentLoaded", sendLeftOver);
addEventListener("beforeunload", (event) => savesUnderWay && event.preventDefault());
