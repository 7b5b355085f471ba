// Paints the part of the sheet that is in view. The sheet is light in both themes, as in a spreadsheet program.

const INK = "#111827";
const FAINT_INK = "#475569";
const GRID_COLOUR = "#d7dbe0";
const HEADING_COLOUR = "#eef0f3";
const SELECTION_COLOUR = "#1d4ed8";
const SELECTED_HEADING_COLOUR = "#c7d7fe";
const STRIPE_COLOURS = { blank: "#f5f5f5", alike: "#e2e8f0", absent: "#fff" };
const SMALL_FONT = '11px Arial, "Liberation Sans", sans-serif';
const FILL_MARK_HEIGHT = 3; // a file's own fill shows as a thin band, so that it cannot drown the role
const DOUBT_MARK_SIZE = 9;
const CUT_MARK_WIDTH = 13;
const POINTED_COLOUR = "#c2410c";
const THIN_BORDERS = [1, 5, 6];

class Drawing {
  // `scene` holds the layout, labels, tables, selection, offer, pointed boxes, doubts and the scrolled view: [x, y, width, height].
  constructor(context, scene) {
    Object.assign(this, scene);
    this.context = context;
    this.cells = this.layout.cells;
    const [x, y, width, height] = this.view;
    const { rows, columns } = this.layout;
    this.first = [rows.bandAt(y), columns.bandAt(x)];
    this.last = [rows.bandAt(y + height), columns.bandAt(x + width)];
    this.box = this.layout.boxBetween(this.first, this.last);
  }

  draw() {
    const { context, layout } = this;
    const [x, y, width, height] = this.view;
    this.fill("#fff", [0, 0, width, height]);
    context.save();
    context.translate(layout.gutter - x, ROW_HEIGHT - y);
    this.drawGrid();
    this.drawStripes();
    const shown = layout.cellsShownIn(this.box);
    for (const cell of shown) this.drawCell(cell);
    for (const cell of shown) this.drawBorders(cell);
    this.drawTables();
    this.drawSelection(shown);
    context.restore();
    this.drawHeadings();
  }

  fill(colour, rectangle) {
    this.context.fillStyle = colour;
    this.context.fillRect(...rectangle);
  }

  write(text, x, y, { font = SMALL_FONT, colour = FAINT_INK, align = "left" } = {}) {
    Object.assign(this.context, { font, fillStyle: colour, textAlign: align });
    this.context.fillText(text, x, y);
  }

  frame(box, colour, width, dashes = []) {
    if (!overlap(box, this.box)) return;
    const { context } = this;
    // Cut down to near the view, because dashes along a million pixels take seconds.
    const near = box.map((edge, side) =>
      side < 2 ? Math.max(edge, this.box[side] - 1) : Math.min(edge, this.box[side] + 1),
    );
    const [x, y, across, down] = this.layout.rectangleOf(near);
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.setLineDash(dashes);
    context.strokeRect(x + 1, y + 1, across - 2, down - 2);
    context.setLineDash([]);
  }

  *bands(axis) {
    for (let band = this.first[axis]; band <= this.last[axis]; band++) yield band;
  }

  drawGrid() {
    const { rows, columns } = this.layout;
    const [x, y, width, height] = this.layout.rectangleOf(this.box);
    for (const band of this.bands(0)) this.fill(GRID_COLOUR, [x, rows.edges[band + 1] - 1, width, 1]);
    for (const band of this.bands(1)) this.fill(GRID_COLOUR, [columns.edges[band + 1] - 1, y, 1, height]);
  }

  drawStripes() {
    const { layout, cells, labels } = this;
    for (const row of this.bands(0)) {
      const rowKind = layout.rows.kinds[row];
      for (const column of this.bands(1)) {
        const kinds = [rowKind, layout.columns.kinds[column]];
        const kind = ["blank", "absent", "alike"].find((each) => kinds.includes(each));
        if (!kind) continue;
        const box = layout.boxBetween([row, column], [row, column]);
        const [cell] = kind === "alike" ? cells.within(box) : [];
        const role = kind === "absent" ? labels.roleThroughout(box) : labels.roles[cell];
        const [x, y, width, height] = layout.rectangleOf(box);
        this.fill(cells.roles[role]?.colour ?? STRIPE_COLOURS[kind], [x, y, width, height - 1]);
        if (kind === "absent" && role === NONE) this.drawKey("?", x, y);
      }
      if (rowKind !== "shown") this.drawNotice(row, rowKind);
    }
  }

  drawNotice(band, kind) {
    const { starts, edges } = this.layout.rows;
    const count = (starts[band + 1] - starts[band]).toLocaleString("en");
    const notice = {
      blank: `${count} blank rows`,
      alike: `${count} more rows like these, labelled together. Click + to see them.`,
      absent: `${count} rows that are not in this task, labelled together`,
    }[kind];
    for (const y of [edges[band], edges[band + 1] - 2])
      this.fill("#94a3b8", [this.view[0], y, this.layout.columns.length - this.view[0], 1]);
    this.write(notice, this.view[0] + LEFT_PADDING, edges[band] + 16, { font: `italic ${SMALL_FONT}`, colour: INK });
  }

  drawCell(cell) {
    const { context, cells, layout, labels } = this;
    const style = cells.styleOf(cell);
    const role = cells.roles[labels.roles[cell]];
    const [x, y, width, height] = layout.rectangleOf(layout.areaOf(cell));
    context.save();
    context.beginPath();
    context.rect(x, y, width - 1, height - 1);
    context.clip();
    this.fill(role?.colour ?? "#fff", [x, y, width, height]);
    if (style.fill && style.fill.toUpperCase() !== "FFFFFF") {
      this.fill(`#${style.fill}`, [x, y + height - 1 - FILL_MARK_HEIGHT, width, FILL_MARK_HEIGHT]);
    }
    if (labels.roles[cell] !== cells.roleOf.data) this.drawKey(role?.key.at(-1) ?? "?", x, y);
    this.drawText(cell, style, [x, y, width, height]);
    if (layout.isCut(cell)) {
      const [left, top] = [x + width - 1 - CUT_MARK_WIDTH, y + height - 13];
      this.fill(POINTED_COLOUR, [left, top, CUT_MARK_WIDTH, 12]);
      this.write("…", left + CUT_MARK_WIDTH / 2, top + 8, {
        font: `bold ${SMALL_FONT}`,
        colour: "#fff",
        align: "center",
      });
    }
    if (this.doubted.has(cell)) {
      context.fillStyle = INK;
      context.fill(new Path2D(`M${x + width - 1} ${y}h${-DOUBT_MARK_SIZE}l${DOUBT_MARK_SIZE} ${DOUBT_MARK_SIZE}z`));
    }
    context.restore();
  }

  // For those who cannot tell the colours apart, every cell but data shows its role's key.
  drawKey(key, x, y) {
    this.fill(FAINT_INK, [x, y, LEFT_PADDING - 1, 12]);
    this.write(key, x + LEFT_PADDING / 2, y + 10, {
      font: "bold 9px Arial, sans-serif",
      colour: "#fff",
      align: "center",
    });
  }

  drawText(cell, style, [x, y, width, height]) {
    const { context, cells, layout } = this;
    const lines = layout.lines(cell, width);
    const wanted = { center: "center", across: "center", left: "left", right: "right" }[style.horizontal];
    const fits = lines.length > 1 || layout.textWidth(cell) <= width;
    const align = fits ? (wanted ?? (cells.isFigure(cell) ? "right" : "left")) : "left";
    const start = x + layout.inset(cell) - RIGHT_PADDING;
    const anchor = {
      left: start,
      center: x + (width + LEFT_PADDING - RIGHT_PADDING) / 2,
      right: x + width - RIGHT_PADDING,
    }[align];
    lines.forEach((line, number) => {
      const baseline =
        y + Math.max(height - ROW_HEIGHT - (lines.length - 1) * LINE_HEIGHT, 0) / 2 + 15 + number * LINE_HEIGHT;
      this.write(line, anchor, baseline, { font: fontOf(style), colour: INK, align });
      if (!style.underline && !style.strike) return;
      const length = context.measureText(line).width;
      const left = anchor - length * { left: 0, center: 0.5, right: 1 }[align];
      this.fill(INK, [left, baseline + (style.strike ? -4 : 1), length, 1]);
    });
  }

  drawBorders(cell) {
    const { cells, layout } = this;
    const [x, y, width, height] = layout.rectangleOf(cells.mergeOf.get(cell) ?? cells.boxOf(cell));
    cells.styleOf(cell).borders.forEach((border, side) => {
      const size = THIN_BORDERS.includes(border) ? 1 : 2;
      const top = [x, y - size, width, size];
      const right = [x + width - size, y, size, height];
      const bottom = [x, y + height - size, width, size];
      if (border) this.fill("#8b95a3", [top, right, bottom, [x - size, y, size, height]][side]);
    });
  }

  drawTables() {
    const { context } = this;
    const doubted = new Set(this.cells.doubtedTables.map(String));
    for (const table of this.tables.filter((each) => overlap(each, this.box))) {
      this.frame(table, INK, 2.5, doubted.has(String(table)) ? [9, 5] : []);
      Object.assign(context, { fillStyle: "#fff", lineWidth: 2 });
      for (const grip of this.layout.gripsOf(table)) {
        context.beginPath();
        context.arc(...grip, GRIP_RADIUS, 0, 2 * Math.PI);
        context.fill();
        context.stroke();
      }
      const [x, y] = this.layout.crossOf(table);
      context.beginPath();
      context.arc(x, y, CROSS_RADIUS - 1, 0, 2 * Math.PI);
      context.fill();
      context.lineWidth = 1.3;
      context.stroke();
      context.stroke(new Path2D(`M${x - 2.5} ${y - 2.5}l5 5m0 -5l-5 5`));
    }
  }

  drawSelection(shown) {
    const { layout, cells } = this;
    for (const box of this.offer) this.frame(box, SELECTION_COLOUR, 2, [3, 3]);
    for (const cell of shown) {
      if (!this.selection.some((box) => holds(box, cells.boxOf(cell)))) continue;
      this.fill(`${SELECTION_COLOUR}33`, layout.rectangleOf(layout.areaOf(cell)));
    }
    for (const box of this.selection) this.frame(box, SELECTION_COLOUR, 2);
    for (const box of this.pointed) this.frame(box, POINTED_COLOUR, 3);
  }

  drawHeadings() {
    const { layout, cells } = this;
    const { rows, columns, gutter } = layout;
    const [x, y, width, height] = this.view;
    const heading = (axis, band, name, rectangle) => {
      const { starts, kinds } = axis ? columns : rows;
      const isSelected = this.selection.some((box) => box[axis] <= starts[band] && starts[band] < box[axis + 2]);
      const isHidden = (axis ? cells.columnAxis : cells.rowAxis).hidden.includes(starts[band]);
      const [left, top, across, down] = rectangle;
      this.fill(isSelected ? SELECTED_HEADING_COLOUR : HEADING_COLOUR, [left, top, across - 1, down - 1]);
      const text = { shown: isHidden ? `(${name})` : name, alike: "+" }[kinds[band]] ?? "…";
      this.write(text, left + across / 2, top + down / 2 + 4, { align: "center" });
    };
    this.fill(GRID_COLOUR, [0, 0, gutter, Math.min(height, ROW_HEIGHT + rows.length - y)]);
    for (const band of this.bands(0)) {
      const top = ROW_HEIGHT + rows.edges[band] - y;
      heading(0, band, rows.starts[band] + 1, [0, top, gutter, rows.edges[band + 1] - rows.edges[band]]);
    }
    this.fill(GRID_COLOUR, [0, 0, Math.min(width, gutter + columns.length - x), ROW_HEIGHT]);
    for (const band of this.bands(1)) {
      const left = gutter + columns.edges[band] - x;
      heading(1, band, columnLetters(columns.starts[band]), [
        left,
        0,
        columns.edges[band + 1] - columns.edges[band],
        ROW_HEIGHT,
      ]);
    }
    this.fill(GRID_COLOUR, [0, 0, gutter, ROW_HEIGHT]);
  }
}
