// The screen for one sheet. Select cells and press a role's key, or press the key first and then drag as often as needed.

const TABLE_TOOL = "table";
const SWAP_TOOL = "swap"; // the right button's
const LONGEST_QUOTE = 300; // characters of a cell in the status line
const ARROWS = { arrowup: [-1, 0], arrowdown: [1, 0], arrowleft: [0, -1], arrowright: [0, 1] };
const MARKUP = `
  <div class="top"><h2></h2><span class="sheet-name"></span><span class="hint"></span></div>
  <div class="banner" role="status"></div>
  <div class="tools" role="toolbar"></div>
  <div class="pane" tabindex="-1"><div><canvas></canvas></div></div>
  <div class="bottom"><span class="place" aria-live="polite"></span><button class="offer"></button>
    <span class="summary"></span><button class="doubts"></button></div>`;

class SheetEditor extends HTMLElement {
  // `save` hands a marking to Label Studio, which then calls `setMarking`, as it does on an undo.
  open(view, save) {
    this.cells = new Cells(view);
    this.save = save;
    this.tool = null; // a role's position or TABLE_TOOL, while drags label at once
    this.selection = [];
    this.offer = null;
    this.folds = view.folds;
    this.modelDoubts = view.doubtedCells.flatMap((box) => this.cells.within(box)).sort((a, b) => a - b);
    this.innerHTML = MARKUP;
    this.part("h2").textContent = view.file;
    this.part(".sheet-name").textContent = view.name;
    this.pane = new Pane(this.part(".pane"), this);
    this.actions = new Map([
      [".", () => this.goToNextDoubt()],
      ["escape", () => this.pick(null)],
    ]);
    view.roles.forEach((role, position) => this.addButton(role.name, role.key, () => this.use(position), role.colour));
    this.addButton(TABLE_TOOL, "t", () => this.use(TABLE_TOOL));
    this.addButton("no table", "n", () =>
      this.edit({ ...this.labels.marking, no_table: !this.labels.marking.no_table }),
    );
    this.part(".offer").onclick = () => this.acceptOffer();
    this.part(".doubts").onclick = () => this.goToNextDoubt();
    return this;
  }

  get shownTables() {
    return this.labels.marking.no_table ? [] : this.labels.tables;
  }

  part(selector) {
    return this.querySelector(selector);
  }

  addButton(name, key, action, colour) {
    const button = document.createElement("button");
    button.append(name, Object.assign(document.createElement("kbd"), { textContent: key }));
    Object.assign(button, { name, onclick: action, onmousedown: (event) => event.preventDefault() });
    if (colour) button.style.cssText = `background:${colour};color:${INK}`;
    this.part(".tools").append(button);
    this.actions.set(key.toLowerCase(), action);
  }

  setMarking(marking, isEditable) {
    this.labels = new Labels(this.cells, marking);
    this.isEditable = isEditable;
    this.offer = null;
    const isOpen = (cell) => !this.labels.corrected.has(cell);
    this.doubted = new Set(marking.no_table || !marking.prelabels.length ? [] : this.modelDoubts.filter(isOpen));
    this.setFolds(this.folds.filter((fold) => this.hidesNothing(fold)));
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
      this.anchor = null;
    }
    this.folds = folds;
    this.show();
  }

  unfold(band) {
    this.selection = [];
    this.part(".place").textContent = "";
    this.setFolds(this.folds.filter(([start]) => start !== this.layout.rows.starts[band]));
  }

  setBanner({ banner = "", kind = "" }) {
    Object.assign(this.part(".banner"), { textContent: banner, className: `banner ${kind}` });
  }

  show() {
    if (!this.labels || !this.isConnected) return;
    const { layout, labels, selection, doubted, offer } = this;
    this.pane.draw({ layout, labels, tables: this.shownTables, selection, doubted, offer: offer?.boxes ?? [] });
    const toolName = this.cells.roles[this.tool]?.name ?? this.tool;
    const pressed = [toolName, labels.marking.no_table && "no table"];
    for (const button of this.part(".tools").children)
      button.setAttribute("aria-pressed", pressed.includes(button.name));
    this.part(".hint").textContent = this.hint(toolName);
    this.part(".summary").textContent = this.summary();
    this.part(".offer").textContent = offer ? `Enter: also ${counted(offer.boxes.length, "row")} like it` : "";
    this.part(".doubts").textContent = doubted.size
      ? `◥ ${counted(doubted.size, "cell")} in doubt: . goes to the next`
      : "";
  }

  hint(toolName) {
    if (!this.isEditable) return "This is not an annotation of yours, so it cannot be changed.";
    if (toolName === TABLE_TOOL) return "Drag round a table's header and body. Esc goes back to selecting.";
    if (toolName) return `Click or drag to label cells as ${toolName}. Esc goes back to selecting.`;
    if (!this.labels.ranges.length) return "This sheet has no pre-labels. Select cells and press their role's key.";
    return "Right? Ctrl+Enter. Wrong? Select cells and press their role's key, or right-drag to swap a role.";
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
    this.part(".place").textContent = `${boxName(this.cells.boxOf(cell))}, ${role}: ${text}`;
  }

  beginGesture(anchor, adds) {
    this.anchor = anchor;
    this.kept = adds ? this.selection : [];
    this.pane.element.focus({ preventScroll: true });
  }

  // A merged cell, or text that runs on, is taken where a drag begins or ends on it, and not in passing.
  select(first, last, whole = {}) {
    const { layout, cells } = this;
    let box = layout.boxBetween(first, last);
    if (whole.rows) box = [box[0], 0, box[2], cells.columnAxis.end];
    if (whole.columns) box = [0, box[1], cells.rowAxis.end, box[3]];
    const ends = whole.rows || whole.columns ? [] : [first, last];
    const reached = ends.flatMap((place) => layout.cellsShownIn(layout.boxBetween(place, place)));
    const isMeant = (cell) => cells.mergeOf.has(cell) || first[0] === last[0] || !cells.within(box).length;
    const extra = [...new Set(reached)].filter(isMeant).map((cell) => cells.boxOf(cell));
    Object.assign(this, { cursor: last, whole });
    this.selection = [...this.kept, box, ...extra.filter((own) => !holds(box, own))];
    this.part(".place").textContent = this.selection.map(boxName).join(", ");
    this.show();
  }

  clearSelection() {
    this.selection = [];
    this.show();
  }

  // `tool` is the gesture's own, if it has one.
  endGesture(tool) {
    if ((tool ?? this.tool) !== null) this.apply(tool ?? this.tool);
  }

  use(tool) {
    if (this.pane.drag || !this.selection.length) this.pick(this.tool === tool && !this.pane.drag ? null : tool);
    else this.apply(tool);
  }

  pick(tool) {
    this.tool = tool;
    if (tool === null) this.pane.drag = this.offer = null;
    if (this.pane.drag) this.show();
    else this.clearSelection();
  }

  apply(tool) {
    const { cells, labels } = this;
    const lacksCells = (box) =>
      [cells.rowAxis, cells.columnAxis].some(({ absent }, axis) =>
        absent.some(([a, b]) => a < box[axis + 2] && box[axis] < b),
      );
    const boxes = this.selection
      .map((box) => [box[0], box[1], Math.min(box[2], cells.rowAxis.end), Math.min(box[3], cells.columnAxis.end)])
      .filter((box) => box[0] < box[2] && box[1] < box[3] && (lacksCells(box) || cells.within(box).length));
    this.selection = [];
    if (!boxes.length) return this.show();
    if (tool === TABLE_TOOL) return this.edit(labels.withTable(boxes.reduce(union)));
    const role = tool === SWAP_TOOL ? labels.swappedRole(boxes) : tool;
    if (role === NONE) return this.show();
    const changes = (box) => cells.within(box).some((cell) => labels.roles[cell] !== role);
    const alike = boxes.length === 1 ? labels.rowsLike(boxes[0]).filter(changes) : [];
    this.edit(labels.painted(boxes, role));
    this.offer = alike.length && this.isEditable ? { boxes: alike, role } : null;
    this.show();
  }

  acceptOffer() {
    if (this.offer) this.edit(this.labels.painted(this.offer.boxes, this.offer.role));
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

  step([down, across], isExtending) {
    const { rows, columns } = this.layout;
    const within = (band, axis) => Math.min(Math.max(band, 0), axis.count - 1);
    const from = this.anchor && this.cursor;
    const place = from ? [within(from[0] + down, rows), within(from[1] + across, columns)] : [0, 0];
    this.beginGesture(isExtending && from ? this.anchor : place, false);
    this.select(this.anchor, place, isExtending && from ? this.whole : {});
    this.pane.reveal(this.layout.boxBetween(place, place));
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
    else if (ARROWS[key] && !event.altKey) this.step(ARROWS[key], event.shiftKey);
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
