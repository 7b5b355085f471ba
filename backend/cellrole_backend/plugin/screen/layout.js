// Where each row and column lies. A band is one row or column, or a stripe that stands for a run of them.

const ROW_HEIGHT = 22;
const LINE_HEIGHT = 16;
const MOST_LINES = 8;
const LONGEST_DRAWN = 1000; // characters, since measuring is slow
const STRIPE_SIZE = 24;
const DEFAULT_WIDTH = 72;
const NARROWEST = 28;
const WIDEST = 560;
const WIDEST_GROWTH = 300; // a column grows this far for text that would be cut
const LEFT_PADDING = 12; // leaves room for the role's key
const RIGHT_PADDING = 4;
const INDENT_WIDTH = 9;
const GRIP_RADIUS = 4;
const CROSS_RADIUS = 6;
const SPARE_COLUMNS = 12; // blank ones at the right, for text that runs on
const LONG_BLANK = { rows: 5, columns: 10 };

function fontOf({ size, bold, italic }) {
  const pixels = Math.min(Math.max(size * 1.15, 11), 16);
  return `${italic ? "italic " : ""}${bold ? "bold " : ""}${pixels}px Arial, "Liberation Sans", sans-serif`;
}

class Axis {
  // `filled` is ascending. Each stripe is [start, stop, kind], and they do not overlap.
  constructor(filled, stripes, longBlank, spare) {
    this.starts = [];
    this.kinds = [];
    let next = 0;
    const add = (start, stop, kind) => {
      if (start < next) return;
      if (start - next >= longBlank) this.push(next, "blank");
      else while (next < start) this.push(next++, "shown");
      this.push(start, kind);
      next = stop;
    };
    const pieces = [...stripes, ...filled.map((index) => [index, index + 1, "shown"])];
    for (const piece of pieces.sort((a, b) => a[0] - b[0])) add(...piece);
    while (spare-- > 0) add(next, next + 1, "shown");
    this.count = this.kinds.length;
    this.starts.push(next);
  }

  push(start, kind) {
    this.starts.push(start);
    this.kinds.push(kind);
  }

  setSizes(sizes) {
    this.edges = [0];
    for (const size of sizes) this.edges.push(this.edges.at(-1) + Math.ceil(size));
    this.length = this.edges.at(-1);
  }

  bandOf(index) {
    return Math.min(firstAtLeast(this.starts, index + 1), this.count) - 1;
  }

  bandAt(pixel) {
    return Math.max(Math.min(firstAtLeast(this.edges, Math.floor(pixel) + 1), this.count) - 1, 0);
  }

  extent(start, stop) {
    return [this.edges[this.bandOf(start)], this.edges[this.bandOf(stop - 1) + 1]];
  }
}

class Layout {
  // `folds` are the runs of like rows that stay folded.
  constructor(cells, folds, context) {
    this.cells = cells;
    this.context = context;
    const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
    const absent = (axis) => axis.absent.map((span) => [...span, "absent"]);
    const rowStripes = [...folds.map((span) => [...span, "alike"]), ...absent(cells.rowAxis)];
    this.rows = new Axis(distinct(cells.rows), rowStripes, LONG_BLANK.rows, 1);
    this.columns = new Axis(distinct(cells.columns), absent(cells.columnAxis), LONG_BLANK.columns, SPARE_COLUMNS);
    this.columns.setSizes(this.columnWidths());
    this.rows.setSizes(this.rowHeights());
    this.gutter = 16 + 7 * Math.max(2, String(cells.rowAxis.end).length);
  }

  isShown(cell) {
    return this.rows.kinds[this.rows.bandOf(this.cells.rows[cell])] === "shown";
  }

  inset(cell) {
    return LEFT_PADDING + RIGHT_PADDING + INDENT_WIDTH * Math.min(this.cells.styleOf(cell).indent, 15);
  }

  drawnText(cell) {
    return this.cells.texts[cell].slice(0, LONGEST_DRAWN);
  }

  textWidth(cell) {
    this.context.font = fontOf(this.cells.styleOf(cell));
    return this.context.measureText(this.drawnText(cell)).width + this.inset(cell);
  }

  runsOn(cell) {
    const { cells } = this;
    const { wrap, horizontal } = cells.styleOf(cell);
    return !(wrap || horizontal === "right" || cells.isFigure(cell) || cells.mergeOf.has(cell));
  }

  // Only the two longest of a column are measured, a figure and a text, since measuring is slow.
  columnWidths() {
    const { cells, columns } = this;
    const widths = columns.kinds.map((kind, band) => {
      const given = cells.widths[columns.starts[band]];
      if (kind !== "shown") return STRIPE_SIZE;
      return given ? Math.min(Math.max(7 * given + 12, NARROWEST), WIDEST) : DEFAULT_WIDTH;
    });
    const longest = new Map();
    const length = (cell) => cells.texts[cell].length + cells.styleOf(cell).indent;
    for (let cell = 0; cell < cells.count; cell++) {
      const isHemmedIn = cells.rows[cell + 1] === cells.rows[cell] && cells.columns[cell + 1] - cells.columns[cell] < 2;
      const merge = cells.mergeOf.get(cell);
      if ((this.runsOn(cell) && !isHemmedIn) || (merge && merge[3] - merge[1] > 1) || !this.isShown(cell)) continue;
      const key = 2 * cells.columns[cell] + cells.styleOf(cell).wrap;
      if (!longest.has(key) || length(cell) > length(longest.get(key))) longest.set(key, cell);
    }
    for (const cell of longest.values()) {
      const band = columns.bandOf(cells.columns[cell]);
      const most = cells.styleOf(cell).wrap && !cells.isFigure(cell) ? WIDEST_GROWTH / 3 : WIDEST_GROWTH;
      widths[band] = Math.max(widths[band], Math.min(this.textWidth(cell) * 1.08, most));
    }
    return widths;
  }

  rowHeights() {
    const { cells, rows } = this;
    const heights = rows.kinds.map((kind) => (kind === "shown" ? ROW_HEIGHT : STRIPE_SIZE));
    for (let cell = 0; cell < cells.count; cell++) {
      if (!cells.styleOf(cell).wrap || cells.isFigure(cell) || !this.isShown(cell)) continue;
      const [top, left, bottom, right] = cells.mergeOf.get(cell) ?? cells.boxOf(cell);
      const [start, stop] = this.columns.extent(left, right);
      const lines = this.lines(cell, stop - start).length;
      const band = rows.bandOf(top);
      heights[band] = Math.max(heights[band], ROW_HEIGHT + (lines - (bottom - top)) * LINE_HEIGHT);
    }
    return heights;
  }

  lines(cell, width) {
    const { cells, context } = this;
    if (!cells.styleOf(cell).wrap || cells.isFigure(cell)) return [this.drawnText(cell).replaceAll("\n", " ")];
    context.font = fontOf(cells.styleOf(cell));
    const room = width - this.inset(cell);
    const lines = [];
    for (const paragraph of this.drawnText(cell).split("\n")) {
      lines.push("");
      for (const word of paragraph.split(/(?<=[ -])/)) {
        if (lines.at(-1) && context.measureText(lines.at(-1) + word.trimEnd()).width > room) lines.push("");
        if (lines.length > MOST_LINES) return lines.slice(0, MOST_LINES);
        lines[lines.length - 1] += word;
      }
    }
    return lines.filter((line) => line.trim());
  }

  // Whether the cell's area is too small for all of its text.
  isCut(cell) {
    const [, , width, height] = this.rectangleOf(this.areaOf(cell));
    const lines = this.lines(cell, width);
    const letters = (text) => text.replace(/\s/g, "").length;
    this.context.font = fontOf(this.cells.styleOf(cell));
    return (
      lines.some((line) => this.context.measureText(line.trimEnd()).width > width - this.inset(cell) + RIGHT_PADDING) ||
      ROW_HEIGHT + (lines.length - 1) * LINE_HEIGHT > height ||
      letters(lines.join("")) < letters(this.cells.texts[cell])
    );
  }

  // The cell with its merged area, or with the blank cells that its text runs over.
  areaOf(cell) {
    const { cells, columns } = this;
    const area = cells.mergeOf.get(cell) ?? cells.boxOf(cell);
    if (!this.runsOn(cell)) return area;
    const [top, left, bottom] = area;
    let stop = cells.rows[cell + 1] === top ? cells.columns[cell + 1] : columns.starts.at(-1);
    if (stop === left + 1) return area;
    for (const merge of cells.mergeOf.values()) {
      if (overlap(merge, [top, left + 1, bottom, stop])) stop = merge[1];
    }
    const band = columns.bandAt(columns.edges[columns.bandOf(left)] + this.textWidth(cell));
    return [top, left, bottom, Math.max(left + 1, Math.min(stop, columns.starts[band + 1]))];
  }

  // The cells that show in a box of the sheet, also those that reach into it from above or from the left.
  cellsShownIn(box) {
    const { cells, rows } = this;
    const found = new Set();
    for (const [cell, merge] of cells.mergeOf) if (overlap(merge, box) && this.isShown(cell)) found.add(cell);
    for (let band = rows.bandOf(box[0]); rows.starts[band] < box[2] && band < rows.count; band++) {
      if (rows.kinds[band] !== "shown") continue;
      const row = rows.starts[band];
      const before = cells.within([row, 0, row + 1, box[1]]).at(-1);
      if (before !== undefined && overlap(this.areaOf(before), box)) found.add(before);
      for (const cell of cells.within([row, box[1], row + 1, box[3]])) found.add(cell);
    }
    return [...found];
  }

  // The box of the sheet between two places, each of which is [row band, column band].
  boxBetween(first, last) {
    const box = ([row, column]) => {
      const [down, across] = [this.rows.starts, this.columns.starts];
      return [down[row], across[column], down[row + 1], across[column + 1]];
    };
    return union(box(first), box(last));
  }

  placeOf(row, column) {
    return [this.rows.bandOf(row), this.columns.bandOf(column)];
  }

  // The points by which a table's box is resized, just inside its first and last corner.
  gripsOf(table) {
    const [x, y, width, height] = this.rectangleOf(table);
    return [
      [x + 2, y + 2],
      [x + width - 2, y + height - 2],
    ];
  }

  // The point by which a table's box is removed.
  crossOf(table) {
    const [x, y, width] = this.rectangleOf(table);
    return [x + width - 2 * CROSS_RADIUS - 2, Math.max(y + 1, CROSS_RADIUS)];
  }

  // [x, y, width, height], counted from the first cell's corner.
  rectangleOf([top, left, bottom, right]) {
    const [y, endY] = this.rows.extent(top, bottom);
    const [x, endX] = this.columns.extent(left, right);
    return [x, y, endX - x, endY - y];
  }
}
