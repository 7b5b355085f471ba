// The screen for one sheet. Select cells and press a role's key, or press the key first and then drag as often as needed.

const TABLE_TOOL = "table";
const SWAP_TOOL = "swap"; // the right button's
const LONGEST_QUOTE = 300; // characters of a cell in the status line
const PANEL_SETTING = "cellrole-panel-hidden";
const ARROWS = { arrowup: [-1, 0], arrowdown: [1, 0], arrowleft: [0, -1], arrowright: [0, 1] };
const MEANINGS = {
  header: "Names the columns below it",
  data: "The table's content, with the label at the start of each row",
  derived: "A total or average of other rows or columns, which sums must not count twice",
  group_header: "A heading on a row of its own inside a table, for the rows below it",
  title: "Names a table or the sheet",
  note: "Explains: a footnote, source, legend or comment",
  other: "Belongs to no table: a form, settings, scratch sums",
};
const MARKUP = `
  <div class="top"><h2></h2><span class="sheet-name"></span><span class="unsaved"></span><span class="hint"></span></div>
  <div class="banner" role="status"></div>
  <div class="assisted" hidden></div>
  <div class="outdated" hidden>This is an earlier version of the sheet. Its labels only pre-label the new version, which is the one that is exported.</div>
  <div class="tools" role="toolbar"></div>
  <div class="sides">
    <div class="sheet-side"><div class="pane" tabindex="-1"><div><canvas></canvas></div></div><div class="whole-text"></div></div>
    <aside><div class="readings"></div><div class="results" role="region" aria-label="The tables"></div></aside>
  </div>
  <div class="bottom"><span class="place" aria-live="polite"></span><button class="offer"></button>
    <span class="summary"></span><button class="doubts"></button></div>`;

class SheetEditor extends HTMLElement {
  // `save` hands a marking to Label Studio, which then calls `setMarking`, as it does on an undo.
  open(view, save) {
    this.cells = new Cells(view);
    this.save = save;
    this.tool = null; // a role's position or TABLE_TOOL, while drags label at once
    this.selection = [];
    this.pointed = []; // the boxes that something in the side panel stands for
    this.offer = null; // its boxes, its words, and the function that gives its marking
    this.beforeKey = null; // the labels before the selection was last labelled
    this.folds = view.folds;
    this.innerHTML = MARKUP;
    this.part("h2").textContent = view.file;
    this.part(".sheet-name").textContent = view.name;
    this.part("aside").hidden = localStorage.getItem(PANEL_SETTING) === "true";
    this.part(".outdated").hidden = !view.isSetAside;
    const byAssistant = `The assistant ${view.assistant} had a part in these pre-labels. No person has checked its answers.`;
    Object.assign(this.part(".assisted"), { hidden: !view.assistant, textContent: byAssistant });
    this.pane = new Pane(this.part(".pane"), this);
    this.advisor = new Advisor(this);
    this.actions = new Map([
      [".", () => this.goToNextDoubt()],
      ["escape", () => this.pick(null)],
      ...["delete", "backspace"].map((key) => [key, () => this.removeTable(this.selectedTable)]),
    ]);
    view.roles.forEach(({ name, base, key, colour }, position) => {
      const meaning = name === base ? MEANINGS[base] : `A kind of ${base}. ${MEANINGS[base]}`;
      this.addButton(name, key, meaning, () => this.use(position), colour);
    });
    this.addButton(TABLE_TOOL, "t", "A box round one table's header, body and totals", () => this.use(TABLE_TOOL));
    this.addButton("no table", "n", "The sheet has no table at all", () =>
      this.edit({ ...this.labels.marking, no_table: !this.labels.marking.no_table }),
    );
    this.addButton(
      "next reading",
      "r",
      "Try the model's other readings of the selection, or of what it doubts most",
      () => this.tryNextReading(),
    );
    this.addButton("panel", "p", "Show or hide the tables beside the sheet", () =>
      localStorage.setItem(PANEL_SETTING, this.part("aside").toggleAttribute("hidden")),
    );
    this.part(".offer").onclick = () => this.acceptOffer();
    this.part(".doubts").onclick = () => this.goToNextDoubt();
    return this;
  }

  get selectedTable() {
    return this.shownTables.find((table) => this.selection.some((box) => overlap(box, table)));
  }

  get shownTables() {
    return this.labels.marking.no_table ? [] : this.labels.tables;
  }

  part(selector) {
    return this.querySelector(selector);
  }

  say(text) {
    this.part(".place").textContent = text;
  }

  // A key that a team has given to a role stays that role's.
  addButton(name, key, meaning, action, colour) {
    const isFree = !this.actions.has(key.toLowerCase());
    const button = element("button", "", name, element("kbd", "", isFree ? key : ""));
    Object.assign(button, { name, title: meaning, onclick: action, onmousedown: (event) => event.preventDefault() });
    button.onpointerenter = () => this.say(`${name}: ${meaning}`);
    if (colour) button.style.cssText = `background:${colour};color:${INK}`;
    this.part(".tools").append(button);
    if (isFree) this.actions.set(key.toLowerCase(), action);
  }

  setMarking(marking, isEditable) {
    const { cells } = this;
    Object.assign(this, { labels: new Labels(cells, marking), isEditable, offer: null, beforeKey: null, pointed: [] });
    const doubted =
      marking.no_table || !marking.prelabels.length ? [] : cells.doubtedCells.flatMap((box) => cells.within(box));
    this.doubted = new Set(doubted.filter((cell) => !this.labels.corrected.has(cell)).sort((a, b) => a - b));
    this.setFolds(this.folds.filter((fold) => this.hidesNothing(fold)));
    this.advisor.startOver();
  }

  // Like rows are offered at once, and go first.
  offerIfFirst(offer) {
    this.offer ??= offer;
    this.show();
  }

  // A selection that has not just been labelled gets readings of its own.
  tryNextReading() {
    this.advisor.tryNextReading(this.selection.length && !this.beforeKey ? this.selection.reduce(union) : null);
    this.clearSelection();
  }

  point(boxes) {
    this.pointed = boxes;
    if (boxes.length) this.pane.reveal(boxes[0]);
    this.show();
  }

  removeTable(table) {
    if (table) this.edit(this.labels.withoutTable(table));
    else this.say("Select a cell of the table that is to go.");
  }

  // A fold shows one colour for each column, so it opens if a column has two roles.
  hidesNothing([start, stop]) {
    const { cells, labels } = this;
    const roleOf = new Map();
    return cells.within([start, 0, stop, cells.columnAxis.end]).every((cell) => {
      const column = cells.columns[cell];
      if (!roleOf.has(column)) roleOf.set(column, labels.roles[cell]);
      return roleOf.get(column) === labels.roles[cell];
    });
  }

  setFolds(folds) {
    if (!this.layout || folds.length !== this.folds.length) {
      this.layout = new Layout(this.cells, folds, this.pane.context);
      this.anchor = this.cursor = null;
    }
    this.folds = folds;
    this.show();
  }

  unfold(band) {
    this.selection = [];
    this.say("");
    this.setFolds(this.folds.filter(([start]) => start !== this.layout.rows.starts[band]));
  }

  setBanner({ banner = "", kind = "" }) {
    Object.assign(this.part(".banner"), { textContent: banner, className: `banner ${kind}` });
    if (this.advisor.hasFailed && kind !== "fault") this.advisor.startOver();
  }

  setUnsaved(text) {
    if (this.part(".unsaved").textContent !== text) this.part(".unsaved").textContent = text;
  }

  show() {
    if (!this.labels || !this.isConnected) return;
    const { layout, labels, selection, pointed, doubted, offer } = this;
    this.pane.draw({
      layout,
      labels,
      tables: this.shownTables,
      selection,
      pointed,
      doubted,
      offer: offer?.boxes ?? [],
    });
    this.showWholeText();
    this.part(".readings").classList.toggle("beside-selection", selection.length > 0 && !this.beforeKey);
    const toolName = this.cells.roles[this.tool]?.name ?? this.tool;
    const pressed = [toolName, labels.marking.no_table && "no table"];
    for (const button of this.part(".tools").children)
      button.setAttribute("aria-pressed", pressed.includes(button.name));
    this.part(".hint").textContent = this.hint(toolName);
    this.part(".summary").textContent = this.summary();
    this.part(".offer").textContent = offer ? `Enter: also ${offer.words}` : "";
    this.part(".doubts").textContent = doubted.size
      ? `◥ ${counted(doubted.size, "cell")} in doubt: . goes to the next`
      : "";
  }

  showWholeText() {
    const { layout, selection } = this;
    const isOnePlace = selection.length && this.anchor && String(this.anchor) === String(this.cursor);
    const [cell] = isOnePlace && !this.whole.rows && !this.whole.columns ? layout.cellsShownIn(selection.at(-1)) : [];
    const box = this.part(".whole-text");
    const text = cell !== undefined && layout.isCut(cell) && !this.pane.drag ? this.cells.texts[cell] : "";
    if (box.textContent !== text) box.textContent = text;
    if (text)
      box.classList.toggle("above", layout.rectangleOf(selection[0])[1] - this.pane.view[1] > this.pane.room[1] / 2);
  }

  hint(toolName) {
    if (!this.isEditable) return "This is not an annotation of yours, so it cannot be changed.";
    if (toolName === TABLE_TOOL) return "Drag round a table's header and body. Esc goes back to selecting.";
    if (toolName) return `Click or drag to label cells as ${toolName}. Esc goes back to selecting.`;
    if (!this.labels.ranges.length) return "This sheet has no pre-labels. Select cells and press their role's key.";
    return "Right? Ctrl+Enter. Wrong? Select cells and press their role's key, or take another reading.";
  }

  summary() {
    const { labels } = this;
    const unlabelled = labels.roles.filter((role) => role === NONE).length;
    const isLeftToModel = !labels.tables.length && labels.roles.some((role) => this.cells.roles[role]?.inTable);
    const tables = isLeftToModel ? "Boxes left to the model" : counted(this.shownTables.length, "table");
    return unlabelled ? `${tables}, ${counted(unlabelled, "cell")} unlabelled` : tables;
  }

  hover(place) {
    const [cell] = this.layout.cellsShownIn(this.layout.boxBetween(place, place));
    if (cell === undefined || this.selection.length) return;
    const role = this.cells.roles[this.labels.roles[cell]]?.name ?? "unlabelled";
    const text = this.cells.texts[cell].slice(0, LONGEST_QUOTE);
    this.say(`${boxName(this.cells.boxOf(cell))}, ${role}: ${text}`);
  }

  beginGesture(anchor, adds) {
    this.advisor.keepReading();
    Object.assign(this, { anchor, beforeKey: null, pointed: [] });
    this.kept = adds ? this.selection : [];
    this.pane.element.focus({ preventScroll: true });
  }

  // A merged cell, or text that runs on, is taken where a drag begins or ends on it, and not in passing.
  select(first, last, whole = {}) {
    const { layout, cells } = this;
    let box = layout.boxBetween(first, last);
    if (whole.rows) box = [box[0], 0, box[2], cells.columnAxis.end];
    if (whole.columns) box = [0, box[1], cells.rowAxis.end, box[3]];
    box.isOfLetters = whole.columns && !whole.rows;
    const ends = whole.rows || whole.columns ? [] : [first, last];
    const reached = ends.flatMap((place) => layout.cellsShownIn(layout.boxBetween(place, place)));
    const isMeant = (cell) => cells.mergeOf.has(cell) || first[0] === last[0] || !cells.within(box).length;
    const extra = [...new Set(reached)].filter(isMeant).map((cell) => cells.boxOf(cell));
    Object.assign(this, { cursor: last, whole });
    this.selection = [...this.kept, box, ...extra.filter((own) => !holds(box, own))];
    this.say(this.selection.map(boxName).join(", "));
    this.advisor.results.reveal(box);
    this.show();
  }

  clearSelection() {
    this.selection = [];
    this.show();
  }

  // `tool` is the gesture's own, if it has one. While a key is on, nothing stays selected, so that another can follow.
  endGesture(tool) {
    if ((tool ?? this.tool) !== null) this.apply(tool ?? this.tool);
    else this.advisor.includeTable(this.selectedTable);
    if (tool === TABLE_TOOL || (tool === null && this.tool !== null)) this.selection = [];
    this.show();
  }

  use(tool) {
    if (this.pane.drag || !this.selection.length) this.pick(this.tool === tool && !this.pane.drag ? null : tool);
    else this.apply(tool);
  }

  pick(tool) {
    this.tool = tool;
    if (tool === null) this.pane.drag = this.offer = null;
    this.advisor.keepReading();
    if (this.pane.drag) this.show();
    else this.clearSelection();
  }

  // A second key on the same selection takes the place of the first, so that a wrong key leaves no trace in the boxes.
  apply(tool) {
    const { cells } = this;
    const labels = tool === TABLE_TOOL ? this.labels : (this.beforeKey ?? this.labels);
    const role = tool === SWAP_TOOL ? labels.swappedRole(this.selection) : tool;
    const boxes = this.boxesMeant(labels, role);
    if (!boxes.length || role === NONE) return this.show();
    if (tool === TABLE_TOOL) {
      this.edit(labels.withTable(boxes.reduce(union)));
      return void (this.beforeKey = this.labels);
    }
    const changes = (box) => cells.within(box).some((cell) => labels.roles[cell] !== role);
    const alike = boxes.length === 1 ? labels.rowsLike(boxes[0]).filter(changes) : [];
    this.edit(labels.painted(boxes, role));
    const words = `${counted(alike.length, "row")} like it`;
    this.offer =
      alike.length && this.isEditable ? { boxes: alike, words, marking: () => this.labels.painted(alike, role) } : null;
    this.beforeKey = labels;
    this.say(`${this.selection.map(boxName).join(", ")}: ${cells.roles[role].name}`);
    this.show();
  }

  boxesMeant(labels, role) {
    const { cells, selection } = this;
    const lacksCells = (box) =>
      [cells.rowAxis, cells.columnAxis].some(({ absent }, axis) =>
        absent.some(([a, b]) => a < box[axis + 2] && box[axis] < b),
      );
    const isOfBody = cells.roles[role]?.inTable && cells.roles[role].base !== "header";
    return selection
      .flatMap((box) => (isOfBody && box.isOfLetters ? bodyParts(labels, box) : [box]))
      .map((box) => [box[0], box[1], Math.min(box[2], cells.rowAxis.end), Math.min(box[3], cells.columnAxis.end)])
      .filter((box) => box[0] < box[2] && box[1] < box[3] && (lacksCells(box) || cells.within(box).length));
  }

  acceptOffer() {
    if (this.offer) this.edit(this.offer.marking());
  }

  edit(marking) {
    if (this.isEditable) this.save(marking);
    this.show();
  }

  // Selects the doubted cells of the next row that has some.
  goToNextDoubt() {
    const { cells } = this;
    const doubted = [...this.doubted];
    const next = doubted.find((cell) => cells.rows[cell] > (this.doubtedRow ?? NONE)) ?? doubted[0];
    if (next === undefined) return;
    this.doubtedRow = cells.rows[next];
    const box = cells.boxAround(doubted.filter((cell) => cells.rows[cell] === this.doubtedRow));
    if (!this.layout.isShown(next)) this.unfold(this.layout.rows.bandOf(box[0]));
    this.beginGesture(this.layout.placeOf(box[0], box[1]), false);
    this.select(this.anchor, this.layout.placeOf(box[0], box[3] - 1));
    this.pane.reveal(box);
  }

  // `placeAfter` gives the place to go to from the present one.
  step(placeAfter, isExtending) {
    const from = this.anchor && this.cursor;
    const place = placeAfter(from || [0, 0]);
    this.beginGesture(isExtending ? (this.anchor ?? [0, 0]) : place, false);
    this.select(this.anchor, place, isExtending && from ? this.whole : {});
    this.pane.reveal(this.layout.boxBetween(place, place));
  }

  moveBy(key, isFar, isExtending) {
    const { layout } = this;
    if (!ARROWS[key]) this.step(([row]) => (key === "end" ? lastPlace(layout) : [isFar ? 0 : row, 0]), isExtending);
    else if (isFar) this.step((place) => edgePlace(layout, place, ARROWS[key]), isExtending);
    else this.step((place) => (this.anchor ? neighbourPlace(layout, place, ARROWS[key]) : place), isExtending);
  }

  // Tells whether the key was one of this screen's. A digit is known by its key, because Shift changes its character.
  pressKey(event) {
    const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
    const modifiers = ["ctrl", "alt", "shift"].filter(
      (name) => event[`${name}Key`] || (name === "ctrl" && event.metaKey),
    );
    const name = [...modifiers, key].join("+");
    const action = this.actions.get(name) ?? (name === `shift+${key}` ? this.actions.get(event.key) : undefined);
    if (action) event.repeat || action();
    else if ((ARROWS[key] || key === "home" || (key === "end" && modifiers.includes("ctrl"))) && !event.altKey)
      this.moveBy(key, modifiers.includes("ctrl"), event.shiftKey);
    else if (name === "enter" && this.advisor.readings.isTrying) this.advisor.keepReading();
    else if (name === "enter" && this.offer) this.acceptOffer();
    else if (name === "ctrl+a") {
      this.beginGesture([0, 0], false);
      this.select([0, 0], [0, 0], { rows: true, columns: true });
    } else return false;
    return true;
  }
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

customElements.define("cellrole-sheet", SheetEditor);
