// The header and the row labels that stay in view while their table scrolls.

const MOST_FROZEN = 1 / 3; // of the pane's width, and of its height
const MOST_LABEL_COLUMNS = 3;
const SAMPLED_ROWS = 30; // tell whether a column holds labels

// Gives [start, size] in pixels for the frozen columns and for the frozen rows. A size of 0 means none.
function frozenParts(layout, labels, tables, corner, room) {
  const spans = (table, axis) => {
    const rectangle = layout.rectangleOf(table);
    return [rectangle[axis], rectangle[axis] + rectangle[axis + 2]];
  };
  const inView = tables.filter((table) =>
    [0, 1].every((axis) => spans(table, axis)[0] < corner[axis] + room[axis] && spans(table, axis)[1] > corner[axis]),
  );
  return [labelColumns, headerRows].map((bandsOf, axis) => {
    const { edges } = axis ? layout.rows : layout.columns;
    for (const table of inView.filter((each) => spans(each, axis)[0] < corner[axis])) {
      let [first, stop] = bandsOf(layout, labels, table);
      // The lowest names and the first labels tell the most.
      while (edges[stop] - edges[first] > MOST_FROZEN * room[axis]) axis ? first++ : stop--;
      const size = edges[stop] - edges[first];
      if (size && edges[first] < corner[axis] && corner[axis] + size < spans(table, axis)[1])
        return [edges[first], size];
    }
    return [0, 0];
  });
}

function headerRows({ rows, cells }, labels, [top, left, bottom, right]) {
  const first = rows.bandOf(top);
  let stop = first;
  for (let band = first; rows.starts[band] < bottom && rows.kinds[band] === "shown"; band++) {
    const own = cells.within([rows.starts[band], left, rows.starts[band + 1], right]);
    if (2 * own.filter((cell) => labels.baseOf(cell) === "header").length > own.length) stop = band + 1;
    else if (own.length) break;
  }
  return [first, stop];
}

// The table's first column, and those of words that follow it.
function labelColumns({ columns, cells }, labels, [top, left, bottom, right]) {
  const first = columns.bandOf(left);
  const holdsWords = (band) => {
    const own = cells.within([
      top,
      columns.starts[band],
      Math.min(bottom, top + SAMPLED_ROWS),
      columns.starts[band + 1],
    ]);
    return 2 * own.filter((cell) => cells.isFigure(cell)).length < own.length - 1;
  };
  let stop = first + 1;
  while (stop - first < MOST_LABEL_COLUMNS && columns.starts[stop] < right && holdsWords(stop)) stop++;
  return [first, stop];
}
