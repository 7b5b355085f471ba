// The Import dialog of a Cellrole project, in place of Label Studio's, which refuses workbooks in the browser.
// Each file becomes a task that the backend replaces with the file's sheets, or marks with the cause why it cannot.

const IMPORT_POLL = 700; // milliseconds
const IMPORT_MARKUP = `
  <style>
    .lsf-upload_page:has(cellrole-import) > :not(cellrole-import),
    body:has(cellrole-import) [aria-label="Cancel import"] { display: none }
    cellrole-import { display: block; padding: 32px; overflow: auto }
    cellrole-import label { display: block; padding: 64px 32px; border: 2px dashed; border-radius: 8px }
    cellrole-import label { text-align: center; cursor: pointer }
    cellrole-import label:focus-within { outline: 2px solid var(--color-primary-border) }
    cellrole-import b { display: block; margin-bottom: 12px; font-size: 22px }
    cellrole-import input { width: 0; opacity: 0 }
    cellrole-import ul { display: grid; gap: 8px; margin-top: 16px }
    cellrole-import p, cellrole-import .failed { color: var(--color-negative-content); font-weight: 600; order: -1 }
  </style>
  <label><b>Drop spreadsheets here, or click to choose them</b>
    Excel, OpenDocument, CSV, TSV and HTML files, or the JSON of <code>cellrole convert</code>.<br>
    They are added at once. A revised file becomes a new version of the file with its name.
    <input type="file" multiple></label>
  <p role="alert"></p><ul aria-live="polite"></ul>`;

class ImportPanel extends HTMLElement {
  open(root, project) {
    Object.assign(this, { root, project, innerHTML: IMPORT_MARKUP });
    const input = this.querySelector("input");
    input.onchange = () => {
      this.add([...input.files]);
      input.value = "";
    };
    this.ondragover = (event) => event.preventDefault();
    this.ondrop = (event) => {
      event.preventDefault();
      this.add([...event.dataTransfer.files]);
    };
    return this;
  }

  async call(path, options) {
    const reply = await plainFetch(`${this.root}/api/${path}`, options).catch(() => null);
    const body = await reply?.json().catch(() => null);
    if (reply?.ok) return body;
    const cause = Object.values(body?.validation_errors ?? {})
      .flat()
      .find((each) => typeof each === "string");
    throw new Error(cause ?? body?.detail ?? "it could not be sent to Label Studio");
  }

  send(body, query) {
    const headers = body instanceof FormData ? {} : { "Content-Type": "application/json" };
    return this.call(`projects/${this.project}/import?${query}`, { method: "POST", headers, body });
  }

  // Gives the function that tells how a file is doing.
  addLine(name) {
    const line = this.querySelector("ul").appendChild(document.createElement("li"));
    return (text, className = "") => Object.assign(line, { textContent: `${name}: ${text}`, className });
  }

  async add(files) {
    const uploads = [];
    for (const [file, tell] of files.map((file) => [file, this.addLine(file.name)])) {
      const form = new FormData();
      const holdsTasks = file.name.endsWith(".json");
      form.append("file", file);
      tell("Uploading…");
      try {
        const reply = await this.send(form, `commit_to_project=${holdsTasks}`);
        tell(holdsTasks ? "In the project" : "Reading…");
        if (!holdsTasks) uploads.push({ name: file.name, id: reply.file_upload_ids[0], tell });
      } catch (error) {
        tell(`Not added: ${error.message}`, "failed");
      }
    }
    if (!uploads.length) return;
    const tasks = uploads.map(({ name, id }) => ({
      data: { file: name, sheet: "", status: "", halved: "", grid: "" },
      meta: { uploaded_as: name, upload: id },
      file_upload_id: id,
    }));
    try {
      const reply = await this.send(JSON.stringify(tasks), "return_task_ids=true");
      await this.follow(new Map(reply.task_ids.map((task, at) => [task, uploads[at]])));
    } catch (error) {
      for (const { tell } of uploads) tell(`Not added: ${error.message}`, "failed");
    }
  }

  // Once the dialog is closed, a file's task stays in the list with its cause.
  async follow(waiting) {
    while (waiting.size) {
      await new Promise((resolve) => setTimeout(resolve, IMPORT_POLL));
      const state = this.isConnected && (await ask("progress"));
      if (!this.isConnected) return;
      this.querySelector("p").textContent = state?.kind === "fault" ? `${state.banner} The files wait.` : "";
      const query = JSON.stringify({ selectedItems: { all: false, included: [...waiting.keys()] } });
      const include = "id,data,meta,overlap";
      const asked = new URLSearchParams({ project: this.project, query, include, page_size: waiting.size });
      const listed = await this.call(`tasks/?${asked}`).catch(() => null);
      for (const [id, upload] of listed ? waiting : []) {
        const task = listed.tasks.find((each) => each.id === id && each.meta?.upload === upload.id); // SQLite reuses ids
        if (task?.overlap) continue; // 0 is the backend's last write, which would undo a deletion
        waiting.delete(id);
        if (task?.data.sheet) await this.call(`tasks/${id}/`, { method: "DELETE" }).catch(() => null);
        upload.tell(task?.data.sheet || "In the project", task?.data.sheet ? "failed" : "");
      }
    }
  }
}

customElements.define("cellrole-import", ImportPanel);

let importPage = null;

async function replaceImportPage() {
  const page = labellingPage() && document.querySelector(".lsf-upload_page");
  if (!page || page === importPage) return;
  importPage = page;
  const [, root, project] = labellingPage();
  if (!Object.keys((await ask("progress")) ?? {}).length) return; // not a project of Cellrole's
  page.append(document.createElement("cellrole-import").open(root, project));
  const button = document.querySelector('[aria-label="Finish import"]');
  const text = button && document.createTreeWalker(button, NodeFilter.SHOW_TEXT).nextNode();
  if (text) text.nodeValue = "Close";
}

new MutationObserver(replaceImportPage).observe(document.documentElement, { childList: true, subtree: true });
