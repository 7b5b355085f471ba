// The buttons beside the sheets: one writes the project's tables, and one marks a labelled sheet as checked and right.

const WRITING_POLL = 500; // milliseconds
const ACTIONS_MARKUP = `
  <button class="check" hidden></button><button class="write" hidden>Write tables</button>
  <div class="outcome" role="status" hidden><h3></h3><pre></pre><a download>Download as zip</a> <button>Close</button></div>`;

const labellingPage = () => /^(.*)\/projects\/(\d+)\/data/.exec(location.pathname);

function addressOf(question) {
  const [, root, project] = labellingPage();
  return `${root}/cellrole/${question}/${project}`;
}

async function ask(question, options = {}) {
  const reply = await plainFetch(addressOf(question), { ...options, headers: screenHeaders() }).catch(() => null);
  if (reply?.ok || reply?.status === SIGNED_OUT) noteLogin(reply);
  return reply?.ok ? reply.json().catch(() => null) : null;
}

class ProjectActions extends HTMLElement {
  connectedCallback() {
    if (this.check) return;
    this.innerHTML = ACTIONS_MARKUP;
    [this.check, this.write, this.outcome] = this.children;
    this.write.onclick = () => this.writeTables();
    this.check.onclick = () => this.markAsChecked();
    this.outcome.querySelector("button").onclick = () => (this.outcome.hidden = true);
  }

  // `view` is that of the sheet whose saved annotation is shown, if one is. A check holds for one `marking`.
  show(mayWrite, view, marking, isEdited) {
    if (view?.key !== this.view?.key) this.checked = view?.checkedBy && { by: view.checkedBy, marking };
    Object.assign(this, { view, marking, isEdited });
    const by = this.checked && this.checked.marking === marking && this.checked.by;
    const text = by ? `✓ Checked by ${by}` : "Checked and right";
    if (this.check.textContent !== text) this.check.textContent = text;
    Object.assign(this.check, { hidden: !view || isEdited, disabled: Boolean(by) });
    this.write.hidden = !mayWrite;
  }

  async markAsChecked() {
    const { view, marking } = this;
    const isMarked = await ask("checked", {
      method: "POST",
      body: new URLSearchParams({ task: view.key.split(" ")[0] }),
    });
    if (!isMarked) this.tell("The sheet was not marked", ["Only the project's owner can mark their own labels."]);
    if (isMarked && view.key === this.view?.key) this.checked = { by: window.APP_SETTINGS.user.email, marking };
    this.show(!this.write.hidden, this.view, this.marking, this.isEdited);
  }

  async writeTables() {
    this.write.disabled = true;
    const unsaved = this.isEdited ? ["The open sheet's corrections are not submitted, and so are left out.", ""] : [];
    this.tell("Writing the tables…", unsaved);
    let state = await ask("tables", { method: "POST" });
    while (state?.is_running && labellingPage()) {
      await new Promise((resolve) => setTimeout(resolve, WRITING_POLL));
      state = labellingPage() && (await ask("tables"));
    }
    this.write.disabled = false;
    const said = [...unsaved, ...(state?.said ?? ["No answer came. Try again, or run `cellrole export`."])];
    const failure = said.find((line) => line.startsWith("Error: ")) ?? "Not all tables were written";
    if (labellingPage()) this.tell(state?.is_written ? "✓ The tables are written" : failure, said, state?.is_written);
  }

  tell(heading, lines, isWritten = false) {
    this.outcome.querySelector("h3").textContent = heading;
    this.outcome.querySelector("pre").textContent = lines.join("\n");
    Object.assign(this.outcome.querySelector("a"), { hidden: !isWritten, href: addressOf("tables.zip") });
    this.outcome.hidden = false;
  }
}

customElements.define("cellrole-actions", ProjectActions);
