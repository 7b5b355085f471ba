// Asks the backend about the open sheet after each change, and words its suggestions.
// A suggestion is {ranges, removed, added}: roles to paint, and the tables' boxes that go and come.

const QUOTED_CHARACTERS = 24;
const NAMED_BOXES = 2;

// One call is under way at a time, and only the reply to the latest counts.
class LatestOnly {
  constructor(question, onReply) {
    Object.assign(this, { question, onReply, asked: 0 });
  }

  forget() {
    this.asked++;
    this.waiting = null;
  }

  async ask(form) {
    this.asked++;
    this.waiting = form;
    while (this.waiting && !this.isBusy && labellingPage()) {
      const { asked, waiting } = this;
      Object.assign(this, { isBusy: true, waiting: null });
      const reply = await ask(this.question, { method: "POST", body: new URLSearchParams(waiting) });
      this.isBusy = false;
      if (asked === this.asked) this.onReply(reply);
    }
  }
}

function boxesOf({ ranges, removed, added }) {
  return [...ranges.map(([box]) => box), ...(added.length ? added : removed)];
}

function describeSuggestion({ ranges, removed, added }, cells) {
  const some = (boxes) =>
    boxes.slice(0, NAMED_BOXES).map(boxName).join(", ") +
    (boxes.length > NAMED_BOXES ? ` and ${boxes.length - NAMED_BOXES} more` : "");
  const parts = [...new Set(ranges.map(([, role]) => role))].map((role) => {
    const boxes = ranges.filter((range) => range[1] === role).map(([box]) => box);
    const text = cells.texts[cells.within(boxes[0])[0]].replaceAll("\n", " ").trim();
    const quote = text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text;
    return `${some(boxes)} “${quote}” as ${role}`;
  });
  const verb =
    (added.length === 1 && removed.length > 1 && "join as ") ||
    (removed.length === 1 && added.length > 1 && "split into ");
  if (added.length) parts.push(`${verb || ""}${added.length > 1 ? "tables" : "table"} ${some(added)}`);
  else if (removed.length) parts.push(`no table at ${some(removed)}`);
  return parts.join("; ");
}

// The list of the model's other readings. A click takes one, and the key tries them in turn.
class Readings {
  constructor(place, owner) {
    Object.assign(this, { place, owner });
    place.onpointerover = ({ target }) => owner.point(target.boxes ?? []);
    place.onpointerleave = () => owner.point([]);
    this.show([]);
  }

  get isTrying() {
    return this.tried !== NONE;
  }

  // `labels` are what the suggestions were made for.
  show(suggestions, labels) {
    Object.assign(this, { suggestions, labels, tried: NONE });
    const buttons = suggestions.map((each) => {
      const text = describeSuggestion(each, labels.cells);
      return Object.assign(element("button", "", text), {
        title: text,
        boxes: boxesOf(each),
        onclick: () => this.owner.edit(labels.changed(each)),
        onmousedown: (event) => event.preventDefault(),
      });
    });
    this.place.replaceChildren(...buttons);
  }

  // After the last comes the sheet as it was.
  tryNext() {
    const { suggestions, labels, owner } = this;
    if (!suggestions.length) return owner.say("The model has no other reading here.");
    const at = this.tried + 1 < suggestions.length ? this.tried + 1 : NONE;
    owner.edit(at === NONE ? labels.marking : labels.changed(suggestions[at]));
    this.show(suggestions, labels);
    this.tried = at;
    this.place.children[at]?.setAttribute("aria-pressed", true);
    this.place.children[at]?.scrollIntoView({ block: "nearest" });
    owner.point(at === NONE ? [] : boxesOf(suggestions[at]));
    owner.say(
      at === NONE ? "As it was" : `Reading ${at + 1} of ${suggestions.length}: ${this.place.children[at].title}`,
    );
  }
}

// Keeps the side panel in step with the editor. Suggestions take longer, so they wait for the tables.
class Advisor {
  constructor(editor) {
    this.editor = editor;
    this.results = new ResultPanel(editor.part(".results"), (boxes) => editor.point(boxes));
    this.readings = new Readings(editor.part(".readings"), editor);
    this.previews = new LatestOnly("preview", (reply) => this.takePreview(reply));
    this.suggestions = new LatestOnly("suggestions", (reply) => this.takeSuggestions(reply));
    this.wanted = null; // {place}, while the key waits for readings
  }

  question(place) {
    const { cells, labels } = this.editor;
    return { task: cells.task, marking: JSON.stringify(labels.marking), place: place ? boxName(place) : "" };
  }

  setWaiting(isWaiting) {
    this.isWaiting = isWaiting;
    this.readings.place.setAttribute("aria-busy", isWaiting);
  }

  startOver() {
    const { cursor, layout } = this.editor;
    this.wanted = null;
    this.suggestions.forget();
    this.readings.show([]);
    this.results.setBusy();
    this.setWaiting(true);
    this.previews.ask(this.question(cursor && layout.boxBetween(cursor, cursor)));
  }

  includeTable(table) {
    if (table && this.results.isPartial && !this.results.partAt(table)) this.startOver();
  }

  takePreview(preview) {
    const { pointed, selection, isEditable } = this.editor;
    this.hasFailed = !preview;
    this.results.show(preview, pointed[0] ?? selection[0]);
    if (preview && isEditable && !this.readings.isTrying) this.suggestions.ask(this.question(this.wanted?.place));
    else this.setWaiting(false);
  }

  takeSuggestions(reply) {
    const { labels, cells } = this.editor;
    const { following, readings = [], chances = cells.chances, kindOf = cells.kindOf } = reply ?? {};
    Object.assign(cells, { chances, kindOf });
    this.setWaiting(false);
    this.readings.show(readings, labels);
    if (following) {
      const words = describeSuggestion(following, cells);
      this.editor.offerIfFirst({ boxes: boxesOf(following), words, marking: () => labels.changed(following) });
    }
    if (this.wanted) this.readings.tryNext();
    this.wanted = null;
  }

  tryNextReading(place) {
    if (this.readings.isTrying || !(place || this.isWaiting)) return this.readings.tryNext();
    this.wanted = { place };
    if (place) this.suggestions.ask(this.question(place));
  }

  // The reading that is being tried stays, and one that has not come yet is not tried.
  keepReading() {
    if (this.readings.isTrying || this.wanted) this.startOver();
  }
}
