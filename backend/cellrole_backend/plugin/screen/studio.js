// Puts the sheet editor into Label Studio's page. Label Studio holds the marking as one hidden text, so its own undo,
// drafts, Submit and Update all work on it.

const MARKING_FIELD = "cellrole";
const STREAM_MODE = "dm:labelstream:mode"; // where Label Studio notes which of its two buttons began the labelling
const ROUND_TAKES = 2000; // milliseconds from a submit until the backend has counted it
const PROGRESS_EVERY = 5000; // milliseconds
const FOREIGN_NOTICE =
  "This task holds no sheet that Cellrole can read. Skip it, and add spreadsheets with `cellrole add`.";
const GONE_BANNER = { banner: "This project has been deleted, so nothing can be saved here.", kind: "fault" };
const OWN_PARTS = ["fix", "pre", "cut", "box", "verdict", "grid", "under"]
  .map((name) => `[name="${name}"]`)
  .concat(["file", "status", "halved"].map((key) => `[value="$${key}"]`))
  .join();

let editor = null;
let shown = {}; // what the editor was last given
let progress = {};
const actions = document.createElement("cellrole-actions");

// The config for this page: the editor's place, its hidden field, and whatever the team has added.
function configWithEditor(config) {
  const root = new DOMParser().parseFromString(config, "application/xml").documentElement;
  if (!root.querySelector('RectangleLabels[name="fix"]') || !root.querySelector('[name="pre"]')) return null;
  const teamsParts = (parent) =>
    [...parent.children].flatMap((part) => {
      if (!part.matches(OWN_PARTS) && !part.querySelector(OWN_PARTS)) return [part];
      return part.tagName === "View" ? teamsParts(part).filter((each) => each.matches("[name], :has([name])")) : [];
    });
  const parts = teamsParts(root).map((part) => new XMLSerializer().serializeToString(part));
  const hidden = `<Text name="grid" value="sheet"/><TextArea name="${MARKING_FIELD}" toName="grid"/>`;
  return `<View><View className="cellrole-place"/><View style="display:none">${hidden}</View>${parts.join("")}</View>`;
}

function withEditor(LabelStudio) {
  return class extends LabelStudio {
    constructor(root, options) {
      const config = options.onSubmitDraft && configWithEditor(options.config ?? ""); // a preview saves no drafts
      const interfaces = options.interfaces?.filter((name) => name !== "side-column"); // it lists regions, and there are none
      super(root, config ? { ...options, config, interfaces: [...interfaces, "annotations:deny-empty"] } : options);
    }
  };
}

const markingText = (annotation) => annotation?.names.get(MARKING_FIELD)?.result?.mainValue?.[0];

function setMarkingText(annotation, text) {
  const field = annotation.names.get(MARKING_FIELD);
  if (field.result) field.result.setValue([text]);
  else annotation.createResult({}, { text: [text] }, field, field.toname);
}

// Follows Label Studio: a new task gets a new editor, and another annotation or an undo a new marking.
function follow() {
  const place = document.querySelector(".cellrole-place");
  const store = window.Htx;
  const advice = progress.mayWrite ? ' Press "Write tables" at the top to get the result.' : "";
  showNotice("cellrole-idle", labellingPage() && !place && progress.kind ? progress.banner + advice : "");
  document.getElementById("cellrole-idle")?.setAttribute("data-kind", progress.kind);
  const annotation = place && !store.isLoading && store.annotationStore.selected;
  const view = annotation && store.task.dataObj.cellrole;
  if (document.body && !actions.isConnected) document.body.append(actions);
  const saved = annotation?.pk && annotation.type === "annotation" && markingText(annotation);
  const isEdited = Boolean(annotation?.history.canUndo || annotation?.draftId);
  if (actions.isConnected) actions.show(labellingPage() && progress.mayWrite, saved ? view : null, saved, isEdited);
  if (!annotation) return;
  if (!view) return place.textContent === FOREIGN_NOTICE || place.replaceChildren(FOREIGN_NOTICE);
  if (view.key !== editor?.cells.key) {
    editor = document.createElement("cellrole-sheet").open(view, save);
    editor.setBanner(progress);
    shown = {};
    readProgress();
    setTimeout(readProgress, ROUND_TAKES);
  }
  if (editor.parentElement !== place) place.replaceChildren(editor);
  if (annotation !== shown.annotation) adopt(annotation, view);
  const text = markingText(annotation);
  const unsavedSign = annotation.pk ? "● Not saved: press Update" : "● Not saved: press Submit";
  editor.setUnsaved(text === shown.savedText || annotation.isReadOnly() ? "" : unsavedSign);
  if (shown.isDrawn && text === shown.text) return;
  if (shown.isDrawn) unsaved.keep(shown.key, text ?? JSON.stringify(EMPTY_MARKING));
  Object.assign(shown, { text, isDrawn: true });
  editor.setMarking(text ? JSON.parse(text) : EMPTY_MARKING, !annotation.isReadOnly());
}

function adopt(annotation, view) {
  const key = `${window.APP_SETTINGS.user.id} ${view.key} ${annotation.pk ?? "new"}`;
  shown = { annotation, key, name: [view.file, view.name].filter(Boolean).join(" / ") };
  annotation.history.onUpdate(() => queueMicrotask(follow));
  if (annotation.isReadOnly()) return;
  // Label Studio fills in nothing while the backend is away, and opens a linked task before it has read the prediction.
  const isNew = !annotation.pk && !annotation.draftId;
  const own = markingText(annotation) ?? ((isNew && view.prelabels) || undefined);
  shown.savedText = annotation.draftId && (annotation.pk || own !== view.prelabels) ? null : own;
  const text = unsaved.get(key) ?? own;
  if (text && text !== markingText(annotation)) setMarkingText(annotation, text);
}

// A sheet that opened without pre-labels gets them once the backend is back, unless its labelling has begun.
async function fillIfBlank() {
  const { annotation } = shown;
  const isBlank = () =>
    shown.annotation === annotation && editor?.isConnected && !annotation.pk && !editor.labels.ranges.length;
  if (!annotation || !isBlank() || progress.kind === "fault") return;
  const [, root, project] = labellingPage();
  const address = `${root}/api/tasks/${editor.cells.task}/?project=${project}`;
  const reply = await plainFetch(address, { headers: screenHeaders() }).catch(() => null);
  const { prelabels, doubtedCells, doubtedTables } = (reply?.ok && (await reply.json()).data.cellrole) || {};
  if (!prelabels || !isBlank()) return;
  Object.assign(editor.cells, { doubtedCells, doubtedTables });
  setMarkingText(annotation, (shown.savedText = prelabels));
}

function save(marking) {
  setMarkingText(shown.annotation, JSON.stringify(marking));
  follow();
}

async function readProgress() {
  if (!labellingPage() || document.hidden) return;
  const answer = await ask("progress");
  progress = answer ?? progress;
  editor?.setBanner(answer && !("banner" in answer) ? GONE_BANNER : progress);
  await fillIfBlank();
  follow();
}

window.fetch = async (address, options = {}) => {
  const url = new URL(address.url ?? address, location.href);
  const path = url.pathname;
  if (!labellingPage() || address.url || url.origin !== location.origin || !path.includes("/api/"))
    return plainFetch(address, options);
  const headers = new Headers(options.headers);
  for (const header of Object.entries(screenHeaders())) headers.set(...header);
  await sendLeftOver();
  const isSaving = typeof options.body === "string" && /\/(annotations|drafts)(\/\d+)?\/?$/.test(path);
  const isLoading = (options.method ?? "GET").toUpperCase() === "GET" || url.searchParams.get("id") === "next_task";
  // Any other call, such as an import or a deletion, must not be made twice.
  if (!isSaving) return (isLoading ? patientFetch : plainFetch)(address, { ...options, headers });
  const saving = shown;
  const { key, name } = saving;
  const isFinal = !path.includes("/drafts");
  const body = /\/annotations\/?$/.test(path) ? withUniqueId(options.body) : options.body;
  const reply = await (isFinal ? sendThroughOutbox : sendDraft)(address, { ...options, headers, body }, { key, name });
  if (!reply) return Response.json({});
  const sent = JSON.parse(body).result?.find((each) => each.from_name === MARKING_FIELD)?.value.text[0];
  if (reply.ok && (isFinal || sent === unsaved.get(key))) unsaved.forget(key);
  if (reply.ok && isFinal) saving.savedText = sent;
  return reply;
};

// A link into the labelling, such as the one that `up` prints, goes by the queue. Without a mode it would go by the list.
const isReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (new URLSearchParams(location.search).has("labeling") && !isReloaded) localStorage.setItem(STREAM_MODE, "all");

let editorClass;
Object.defineProperty(window, "LabelStudio", {
  get: () => editorClass,
  set: (LabelStudio) => (editorClass = withEditor(LabelStudio)),
});

window.addEventListener(
  "keydown",
  (event) => {
    const isTyping = event.target.closest?.("input, textarea, select, [contenteditable], [role=dialog]");
    // A key that is held would submit or skip one unseen sheet after another.
    const isHeld = event.repeat && labellingPage() && !isTyping && ["Enter", " "].includes(event.key);
    if (!isHeld && (!editor?.isConnected || isTyping || !editor.pressKey(event))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);

document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
new MutationObserver(follow).observe(document.documentElement, { childList: true, subtree: true });
addEventListener("DOMContentLoaded", readProgress);
setInterval(readProgress, PROGRESS_EVERY);
