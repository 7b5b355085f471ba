// A sheet's non-empty cells. A cell is an index into the arrays, which are in row-major order.
// A box is [top, left, bottom, right]: rows and columns count from 0, and ends are excluded.

const NONE = -1;

function firstAtLeast(values, wanted, start = 0, stop = values.length) {
  while (start < stop) {
    const middle = (start + stop) >> 1;
    if (values[middle] < wanted) start = middle + 1;
    else stop = middle;
  }
  return start;
}

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const holds = (a, b) => a[0] <= b[0] && a[1] <= b[1] && a[2] >= b[2] && a[3] >= b[3];
const union = (a, b) => a.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, b[side]));

function columnLetters(column) {
  return (column >= 26 ? columnLetters(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

function boxName([top, left, bottom, right]) {
  const first = columnLetters(left) + (top + 1);
  const last = columnLetters(right - 1) + bottom;
  return first === last ? first : `${first}:${last}`;
}

class Cells {
  constructor(view) {
    Object.assign(this, view);
    this.task = this.key.split(" ")[0];
    this.count = this.rows.length;
    this.everything = [0, 0, this.rowAxis.end, this.columnAxis.end];
    this.mergeOf = new Map(this.merges.map((merge) => [this.at(merge[0], merge[1]), merge]));
    this.mergeOf.delete(NONE);
  }

  at(row, column) {
    return this.within([row, column, row + 1, column + 1])[0] ?? NONE;
  }

  within([top, left, bottom, right]) {
    const found = [];
    for (let start = firstAtLeast(this.rows, top); this.rows[start] < bottom;) {
      const stop = firstAtLeast(this.rows, this.rows[start] + 1, start);
      let cell = firstAtLeast(this.columns, left, start, stop);
      while (cell < stop && this.columns[cell] < right) found.push(cell++);
      start = stop;
    }
    return found;
  }

  boxOf(cell) {
    return [this.rows[cell], this.columns[cell], this.rows[cell] + 1, this.columns[cell] + 1];
  }

  // The smallest box that holds these cells, or null if there are none.
  boxAround(cells) {
    return cells.length ? cells.map((cell) => this.boxOf(cell)).reduce(union) : null;
  }

  styleOf(cell) {
    return this.styles[this.styleIds[cell]];
  }

  // A CSV file stores only text, so there the text must tell.
  isFigure(cell) {
    return this.isValue ? this.isValue[cell] === 1 : /^[^\p{L}]*\d[^\p{L}]*$/u.test(this.texts[cell]);
  }
}
