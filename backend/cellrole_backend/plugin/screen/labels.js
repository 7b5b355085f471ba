// An annotation as roles and tables. An edit gives the next marking, which is what Label Studio saves and undoes.

const EMPTY_MARKING = { prelabels: [], corrections: [], predicted_tables: [], tables: [], no_table: false };
const SWAPS = { data: "derived", title: "note", note: "title" }; // while the model says nothing; any other role becomes data
const FEWEST_ROWS_WITHOUT_HEADER = 3; // of a table
const WIDEST_GAP = 2; // blank rows or columns across which a table's box grows

class Labels {
  constructor(cells, marking) {
    this.cells = cells;
    this.marking = marking;
    this.tables = marking.tables;
    const positions = new Map(cells.roles.map((role, position) => [role.name, position]));
    this.ranges = [...marking.prelabels, ...marking.corrections].map(([box, name]) => {
      const role = positions.get(name) ?? NONE;
      return [box, marking.no_table && cells.roles[role]?.inTable ? cells.roleOf.other : role];
    });
    this.roles = new Int8Array(cells.count).fill(NONE);
    for (const [box, role] of this.ranges) for (const cell of cells.within(box)) this.roles[cell] = role;
    this.corrected = new Set(marking.corrections.flatMap(([box]) => cells.within(box)));
  }

  // The one role of a stripe's column, whose cells the task may lack, or NONE.
  roleThroughout(box) {
    const [found, role] = this.ranges.findLast(([range]) => overlap(range, box)) ?? [];
    return found && holds(found, box) ? role : NONE;
  }

  baseOf(cell) {
    return this.cells.roles[this.roles[cell]]?.base;
  }

  tableCells(box) {
    return this.cells.within(box).filter((cell) => this.cells.roles[this.roles[cell]]?.inTable);
  }

  // The role that the model would give these cells next. Once they are corrected, it is the one after their own.
  swappedRole(boxes) {
    const { roles, roleOf, chances, kindOf } = this.cells;
    const own = boxes.flatMap((box) => this.cells.within(box));
    const ranked = (weight) => {
      const sums = roles.map((_, role) => own.reduce((sum, cell) => sum + weight(cell, role), 0));
      return [...roles.keys()].sort((a, b) => sums[b] - sums[a]);
    };
    const [commonest] = own.some((cell) => this.roles[cell] !== NONE)
      ? ranked((cell, role) => this.roles[cell] === role)
      : [];
    if (!chances) return roleOf[SWAPS[roles[commonest]?.base] ?? "data"];
    const order = ranked((cell, role) => chances[kindOf[cell]][role]);
    if (!own.every((cell) => this.corrected.has(cell))) return order.find((role) => role !== commonest);
    return order[(order.indexOf(commonest) + 1) % order.length];
  }

  // The marking with one of the model's suggestions.
  changed({ ranges, removed, added }) {
    const kept = this.tables.filter((table) => ![...removed, ...added].some((box) => overlap(box, table)));
    return { ...this.marking, corrections: [...this.marking.corrections, ...ranges], tables: [...kept, ...added] };
  }

  // The box's cells leave the table too, or the model would make another of them.
  withoutTable(table, base = "other") {
    const { roles, roleOf } = this.cells;
    const role = roles[roleOf[base]] ?? roles.find((each) => !each.inTable);
    return this.changed({ ranges: role ? [[table, role.name]] : [], removed: [table], added: [] });
  }

  painted(boxes, role) {
    const { name, inTable } = this.cells.roles[role];
    const marking = {
      ...this.marking,
      corrections: [...this.marking.corrections, ...boxes.map((box) => [box, name])],
      no_table: this.marking.no_table && !inTable,
    };
    // Some annotations leave all boxes to the model, and one box would then cut their tables short.
    if (!this.tables.length && this.tableCells(this.cells.everything).length) return marking;
    return { ...marking, tables: new Labels(this.cells, marking).tablesFollowing(boxes, role) };
  }

  // A box takes the cells of the tables under it, and what is left of those stays a table if it can stand alone.
  withTable(drawn) {
    const box = this.cells.boxAround(this.cells.within(drawn));
    if (!box) return this.marking;
    let labels = new Labels(this.cells, { ...this.marking, no_table: false });
    if (!labels.tableCells(box).length && this.cells.roleOf.data !== NONE) {
      labels = new Labels(this.cells, labels.painted([box], this.cells.roleOf.data));
    }
    const parts = labels.tables.flatMap((table) => (overlap(table, box) ? labels.partsAround(table, box) : []));
    let marking = labels.changed({ ranges: [], removed: [], added: [...parts, box] });
    for (const scrap of parts.filter((part) => !labels.standsAlone(part))) {
      const others = labels.tables.filter((table) => !overlap(table, box));
      marking = new Labels(this.cells, marking).withoutScrap(scrap, box, others);
    }
    return marking;
  }

  // It goes to another table that it touches, as when the line between two is moved. Or else it leaves the tables.
  withoutScrap(scrap, box, others) {
    const touches = (table) => [0, 1].some((axis) => gap(scrap, table, axis) === 0 && gap(scrap, table, 1 - axis) < 0);
    const joined = others.filter(touches).map((table) => union(table, scrap));
    const grown = joined.find((each) => this.tables.filter((table) => overlap(table, each)).length === 2);
    if (grown) return this.changed({ ranges: [], removed: [], added: [grown] });
    const isWords = !this.cells.within(scrap).some((cell) => this.cells.isFigure(cell));
    const caption = (scrap[2] <= box[0] && "title") || (scrap[0] >= box[2] && "note");
    return this.withoutTable(scrap, (isWords && caption) || "other");
  }

  standsAlone(part) {
    const own = this.tableCells(part);
    const [rows, columns] = [this.cells.rows, this.cells.columns].map(
      (lines) => new Set(own.map((cell) => lines[cell])).size,
    );
    const names = own.filter((cell) => this.baseOf(cell) === "header").length;
    return columns > 1 && names < own.length && rows >= (names ? 2 : FEWEST_ROWS_WITHOUT_HEADER);
  }

  partsAround([top, left, bottom, right], hole) {
    const [above, below] = [Math.max(top, hole[0]), Math.min(bottom, hole[2])];
    const parts = [
      [top, left, above, right],
      [above, left, below, hole[1]],
      [above, hole[3], below, right],
      [below, left, bottom, right],
    ];
    return parts.map((part) => this.cells.boxAround(this.tableCells(part))).filter(Boolean);
  }

  // Boxes shrink to their tables' cells, and grow over those that lie outside them.
  tablesFollowing(boxes, role) {
    if (!this.cells.roles[role].inTable) {
      const isTouched = (table) => boxes.some((box) => overlap(table, box));
      const shrunk = (table) => (isTouched(table) ? this.cells.boxAround(this.tableCells(table)) : table);
      return this.tables.map(shrunk).filter(Boolean);
    }
    let tables = this.tables;
    for (const piece of boxes.flatMap((box) => this.loosePieces(box))) {
      const neighbour = this.neighbourOf(piece, tables, role === this.cells.roleOf.header);
      let grown = neighbour ? union(neighbour, piece) : piece;
      for (let taken; (taken = tables.find((table) => overlap(table, grown)));) {
        grown = union(grown, taken);
        tables = tables.filter((table) => table !== taken);
      }
      tables = [...tables, grown];
    }
    return tables;
  }

  // The box's cells that lie in no table, in pieces that nothing parts.
  loosePieces(box) {
    const tables = this.tables.filter((table) => overlap(table, box));
    const pieces = [];
    for (const cell of this.cells.within(box)) {
      const own = this.cells.boxOf(cell);
      if (tables.some((table) => holds(table, own))) continue;
      const joins = (piece) => gap(piece, own, 0) <= WIDEST_GAP && !tables.some((t) => overlap(t, union(piece, own)));
      const position = pieces.findLastIndex(joins);
      if (position === NONE) pieces.push(own);
      else pieces[position] = union(pieces[position], own);
    }
    return pieces;
  }

  // The table that the piece touches. A header belongs to the table below it, and a record to the one above.
  neighbourOf(piece, tables, isHeader) {
    const distance = (table) => {
      const [down, across] = [gap(piece, table, 0), gap(piece, table, 1)];
      if (down < 0) return across <= 1 ? across : Infinity;
      const isAbove = table[0] < piece[0];
      const [first, second] = isAbove ? [table, piece] : [piece, table];
      const isParted = this.cells.within([first[2], table[1], second[0], table[3]]).length > 0;
      if (across >= 0 || down > WIDEST_GAP || isParted) return Infinity;
      if (isAbove !== isHeader) return down;
      return isHeader && down > 0 ? Infinity : down + WIDEST_GAP + 1;
    };
    return tables.filter((table) => distance(table) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
  }

  // The other rows that look like this one and have its roles, where the look sets it off from its neighbours.
  rowsLike(box) {
    const [top, left, bottom, right] = box;
    const { cells } = this;
    const rowAt = (row) => cells.within([row, left, row + 1, right]);
    const own = rowAt(top);
    if (bottom - top !== 1 || !own.length) return [];
    const shape = (row) => {
      const inRow = cells.within([row, 0, row + 1, cells.columnAxis.end]);
      const { bold, italic, fill, indent, size } = cells.styleOf(rowAt(row)[0] ?? inRow[0]);
      const kinds = rowAt(row).map((cell) => `${this.roles[cell]} ${cells.isFigure(cell)}`);
      const first = `${cells.columns[inRow[0]]} ${cells.isFigure(inRow[0])} ${inRow.length === 1}`;
      return [bold, italic, fill, indent, size, first, ...[...new Set(kinds)].sort()].join();
    };
    const words = (row) => cells.texts[rowAt(row)[0]]?.toLowerCase().match(/\p{L}+/gu) ?? [];
    const looks = [shape, (row) => shape(row) + words(row)[0], (row) => shape(row) + words(row).at(-1)];
    const rows = [...new Set(cells.rows)];
    const position = rows.indexOf(top);
    const neighbours = [rows[position - 1], rows[position + 1]].filter((row) => row !== undefined);
    for (const look of looks) {
      const wanted = look(top);
      if (neighbours.some((row) => look(row) === wanted)) continue;
      const isFree = (row) => row !== top && !rowAt(row).some((cell) => this.corrected.has(cell));
      const alike = rows.filter((row) => look(row) === wanted && isFree(row));
      if (alike.length) return alike.map((row) => [row, left, row + 1, right]);
    }
    return [];
  }
}

// The number of rows (axis 0) or columns (axis 1) between two boxes. It is negative where they share some.
function gap(a, b, axis) {
  return Math.max(a[axis] - b[axis + 2], b[axis] - a[axis + 2]);
}
