// The panel that shows each table as it will be exported.

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class ResultPanel {
  // `point` hears of the boxes that the pointer stands for.
  constructor(place, point) {
    this.place = place;
    place.onpointerover = ({ target }) => point(target.closest(".points")?.boxes ?? []);
    place.onpointerleave = () => point([]);
  }

  setBusy() {
    this.place.setAttribute("aria-busy", true);
  }

  // `preview` is the backend's reply, or null if there was none.
  show(preview, focus) {
    this.place.setAttribute("aria-busy", false);
    if (!preview) return this.place.replaceChildren(element("p", "", "The tables are shown when the backend answers."));
    const { tables, others, lost, leftovers, isSample } = preview;
    this.isPartial = others > 0;
    const parts = [...tables.map((table) => this.drawTable(table)), ...lost.map((each) => this.drawLostBox(...each))];
    parts.sort((a, b) => a.box[0] - b.box[0] || a.box[1] - b.box[1]);
    const remarks = [
      !tables.length && "This sheet gives no table.",
      others && `The sheet has ${counted(others, "more table")}. Select a cell of one to see it.`,
      leftovers && `${counted(leftovers, "cell")} will be left over, in no table, title or note.`,
      isSample &&
        "This task holds a sample of a very large sheet. The export has all its rows, and checks their totals.",
    ];
    this.place.replaceChildren(...parts, ...remarks.filter(Boolean).map((text) => element("p", "", text)));
    this.reveal(focus);
  }

  partAt(box) {
    return [...this.place.children].find((each) => each.box && overlap(each.box, box));
  }

  // Scrolls to the table that is being worked on.
  reveal(box) {
    const part = box && this.partAt(box);
    const { scrollTop, clientHeight } = this.place;
    if (part && (part.offsetTop < scrollTop || part.offsetTop + part.offsetHeight > scrollTop + clientHeight))
      this.place.scrollTop = part.offsetTop;
  }

  pointing(made, box) {
    made.classList.add("points");
    return Object.assign(made, { boxes: [box] });
  }

  section(box, summary, ...parts) {
    const heading = this.pointing(element("h3", "", boxName(box), element("span", "", summary)), box);
    return Object.assign(element("section", "", heading, ...parts), { box });
  }

  drawLostBox(box, cause) {
    return this.section(box, "no table", element("p", "warning", cause.replace("it gave", "This box will give")));
  }

  drawTable({ box, title, notes, size: [count, width, totals], records, derived, columns, warnings }) {
    const cellClass = (column) => `${column.type}${column.isDerived ? " total" : ""}`;
    const names = columns.map((column) =>
      Object.assign(element("th", cellClass(column), column.name), { title: `${column.name} (${column.type})` }),
    );
    const rows = records.flatMap((record, at) => {
      const values = columns.map((column) => {
        const value = element("td", cellClass(column), column.texts[at]);
        const cell = column.cells[at];
        return cell ? this.pointing(value, [...cell, cell[0] + 1, cell[1] + 1]) : value;
      });
      const row = element("tr", derived[at] ? "total" : "", element("td", "mark", derived[at] ? "Σ" : ""), ...values);
      const isAfterGap = at > 0 && record > records[at - 1] + 1;
      return isAfterGap ? [element("tr", "gap", element("td", "mark", "⋮")), row] : [row];
    });
    const head = element("thead", "", element("tr", "", element("th", "mark"), ...names));
    const summary = [counted(count, "record"), counted(width, "column"), totals && counted(totals, "total")];
    return this.section(
      box,
      summary.filter(Boolean).join(", ") +
        (width > columns.length ? ` (the first ${columns.length} columns are shown)` : ""),
      ...(title ? [element("p", "title", title)] : []),
      element("div", "", element("table", "", head, element("tbody", "", ...rows))),
      ...notes.map((text) => element("p", "", `Note: ${text}`)),
      ...warnings.map((text) => element("p", "warning", `⚠ ${text}`)),
    );
  }
}
