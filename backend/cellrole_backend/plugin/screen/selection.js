// What keys and column letters select, as in a spreadsheet program. A place is [row band, column band].

function neighbourPlace({ rows, columns }, place, direction) {
  return [rows, columns].map(({ count }, axis) => Math.min(Math.max(place[axis] + direction[axis], 0), count - 1));
}

// Ctrl with an arrow: the end of a run of filled cells, or else the next filled cell, or else the sheet's edge.
function edgePlace(layout, place, direction) {
  const isFilled = (each) => {
    const isAbsent = layout.rows.kinds[each[0]] === "absent" || layout.columns.kinds[each[1]] === "absent";
    return isAbsent || layout.cells.within(layout.boxBetween(each, each)).length > 0;
  };
  const last = lastPlace(layout);
  const after = (each) => {
    const next = each.map((band, axis) => band + direction[axis]);
    return next.every((band, axis) => band >= 0 && (band <= last[axis] || direction[axis] <= 0)) ? next : null;
  };
  const isInRun = isFilled(place) && after(place) && isFilled(after(place));
  for (let next; (next = after(place)); place = next) {
    if (isFilled(next) !== Boolean(isInRun)) return isInRun ? place : next;
  }
  return place;
}

function lastPlace(layout) {
  const { rows, columns, count } = layout.cells;
  return layout.placeOf(
    rows[count - 1],
    columns.reduce((a, b) => Math.max(a, b)),
  );
}

// The parts of whole columns that a role of a table's body is meant for: not the header, nor titles and notes around it.
function bodyParts(labels, [top, left, bottom, right]) {
  const { cells } = labels;
  const isBesideTable = (row) => labels.tables.some((table) => table[0] <= row && row < table[2]);
  const isSpared = (cell) =>
    labels.baseOf(cell) === "header" ||
    (["title", "note"].includes(labels.baseOf(cell)) && !isBesideTable(cells.rows[cell]));
  const parts = [];
  for (const cell of cells.within([top, left, bottom, right]).filter(isSpared)) {
    if (cells.rows[cell] > top) parts.push([top, left, cells.rows[cell], right]);
    top = cells.rows[cell] + 1;
  }
  return [...parts, [top, left, bottom, right]];
}
