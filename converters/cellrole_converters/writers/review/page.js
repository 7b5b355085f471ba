"use strict";
// Users' text only ever reaches the page as text nodes and as the values of attributes.

const SHEETS_A_STEP = 4;
const ITEMS_A_STEP = 50;
const MOST_UNFOLDED = 8; // files in a list
const WIDEST_COLUMN = 24; // in characters
const MARGIN = 80; // pixels beside an outline that is scrolled to
const FIGURE = /^[-+(]?\p{Sc}?\s?[-(]?[\d.,][\d.,\s]*[%)]?\s*$/u;
const NUMERIC_TYPES = ["integer", "number"];
const LOST = "The folder review is missing or incomplete. It must stay beside this page.";
const FILTERS = {
  "All sheets": () => true,
  "In doubt": isDoubted,
  "With warnings": sheet => sheet.warnings.length || sheet.tables.some(table => table.warnings.length),
  "Gave no table": sheet => !sheet.tables.length,
};

const sheets = [];
const dataSets = [];
const parts = new Map();
let faults = null; // of the data sets
let roles = [];
let waiting = []; // the chosen sheets that are not drawn yet, the next one last
let isDrawing = false;
let extraction = "."; // the way to the folder that `cellrole up --from` takes
let links = new Map(); // to the sheets' tasks

// The data files call these.

function setRoles(names, tints) {
  roles = names.map((name, at) => {
    const initial = [...name][0].toUpperCase();
    const isTaken = names.slice(0, at).some(other => other !== "data" && other[0] === name[0]);
    return { name, tint: `#${tints[at]}`, mark: name === "data" ? "" : isTaken ? initial + (at + 1) : initial };
  });
}

function addSheet(file, name, warnings, leftovers, part) {
  sheets.push({ file, name, warnings, leftovers, part, tables: [], confidence: warnings.length ? 0 : 1 });
}

function addTable(number, path, databaseTable, range, title, confidence, doubted, warnings) {
  const sheet = sheets[number];
  const place = databaseTable ? `${path}: ${databaseTable}` : path;
  sheet.tables.push({ position: sheet.tables.length, path, place, range, title, confidence, doubted, warnings });
  sheet.confidence = Math.min(sheet.confidence, confidence);
}

function addDataSet(path, databaseTable, tableCount, content) {
  dataSets.push({ path, place: databaseTable ? `${path}: ${databaseTable}` : path, tableCount, content });
}

function setFaults(found) {
  faults = found;
  for (const [matter, files] of Object.entries(found.files)) {
    const names = new Set(files.map(([file]) => file));
    FILTERS[matter] = sheet => names.has(sheet.file);
  }
}

function setExcerpt(number, excerpt) {
  sheets[number].excerpt = excerpt;
}

function setText(number, text) {
  sheets[number].cellText = text.toLowerCase();
}

function setLinks(folder, tasks) {
  extraction = folder;
  links = new Map(tasks.filter(task => /^https?:/.test(task[2])).map(([file, name, url]) => [`${file}\n${name}`, url]));
}

// The data sets.

function drawDataSets() {
  const card = element("aside", "", element("h2", "", dataSets.length === 1 ? "The data set" : "The data sets"));
  card.append(element("p", "", faults.totals, " ", fileLink("checks.csv", "checks.csv")), drawWarnings(faults.remarks));
  for (const [matter, files] of Object.entries(faults.files)) {
    const list = element("ul", "");
    appendInSteps(list, files, "file", ([file, reason]) => element("li", "", drawWayToFile(file), `: ${reason}`));
    card.append(drawFold([`${matter}: ${counted(files.length, "file")}`], list, files.length <= MOST_UNFOLDED));
  }
  appendInSteps(card, dataSets, "data set", ({ path, place, tableCount, content }) => {
    const size = ` has ${counted(content.size[0], "row")} from ${counted(tableCount, "table")}`;
    return drawFold([fileLink(path, place), size], element("div", "scroll", drawRecords(content)), dataSets.length === 1);
  });
  return card;
}

function drawFold(heading, content, open) {
  return Object.assign(element("details", "", element("summary", "", ...heading), content), { open });
}

function drawWayToFile(file) {
  if (!sheets.some(sheet => sheet.file === file)) return file;
  const link = Object.assign(element("a", "", file), { href: "#advice" });
  link.onclick = () => {
    byId("filter").selectedIndex = 0;
    byId("search").value = file;
    chooseSheets();
  };
  return link;
}

function fileLink(path, text) {
  return Object.assign(element("a", "", text), { href: path.split("/").map(encodeURIComponent).join("/") });
}

// The list of sheets.

function isDoubted(sheet) {
  return sheet.warnings.length > 0 || sheet.tables.some(table => table.doubted);
}

function start() {
  const tables = sheets.flatMap(sheet => sheet.tables);
  const doubted = tables.filter(table => table.doubted).length.toLocaleString("en");
  byId("summary").append(`${counted(tables.length, "table")} from ${counted(sheets.length, "sheet")}; ${doubted} in doubt`);
  for (const [name, keeps] of Object.entries(FILTERS)) {
    byId("filter").append(new Option(`${name} (${sheets.filter(keeps).length.toLocaleString("en")})`, name));
  }
  byId("legend").append(
    ...roles.map(role => tinted(element("span", "", role.name), role, true)),
    element("span", "box", "table"),
    element("span", "named", "named in a warning"),
    element("span", "gap", "not shown"),
  );
  if (faults) byId("data-sets").append(drawDataSets());
  byId("filter").onchange = byId("search").oninput = chooseSheets;
  addEventListener("scroll", drawMore);
  addEventListener("resize", drawMore);
  chooseSheets();
}

async function chooseSheets() {
  if (byId("search").value) await loadPart("text");
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  // A sheet without a table has no confidence. It comes between the doubted and the sure.
  const rank = sheet => (isDoubted(sheet) ? 0 : sheet.tables.length ? 2 : 1);
  waiting = sheets
    .filter(FILTERS[byId("filter").value])
    .filter(sheet => words.every(word => searchText(sheet).includes(word) || sheet.cellText?.includes(word)))
    .sort((a, b) => rank(a) - rank(b) || a.confidence - b.confidence)
    .reverse();
  byId("sheets").replaceChildren();
  byId("end").textContent = waiting.length ? "" : "No sheet matches.";
  drawMore();
}

function searchText(sheet) {
  const ofTables = table => [table.place, table.title, ...table.warnings];
  sheet.text ??= [sheet.file, sheet.name, ...sheet.warnings, ...sheet.tables.flatMap(ofTables)].join("\n").toLowerCase();
  return sheet.text;
}

async function drawMore() {
  if (isDrawing) return;
  isDrawing = true;
  try {
    while (waiting.length && byId("end").getBoundingClientRect().top < 2 * innerHeight) {
      const list = waiting;
      const next = list.splice(-SHEETS_A_STEP).reverse();
      await Promise.all(next.map(sheet => loadPart(sheet.part)));
      if (list !== waiting) continue; // the user has chosen anew meanwhile
      for (const sheet of next) {
        const card = byId("sheets").appendChild(drawCard(sheet));
        scrollToBox(card, card.querySelector("section")?.dataset.number);
      }
    }
  } finally {
    isDrawing = false;
  }
}

function loadPart(part) {
  if (!parts.has(part)) {
    const script = document.createElement("script");
    script.src = `review/${part}.js`;
    parts.set(part, new Promise(done => (script.onload = script.onerror = done)));
    document.head.append(script);
  }
  return parts.get(part);
}

function drawCard(sheet) {
  const left = element("div", "", sheet.excerpt ? element("div", "scroll", drawSheet(sheet.excerpt)) : LOST);
  if (sheet.leftovers) {
    left.append(element("p", "faint", `In no table, title or note: ${counted(sheet.leftovers, "cell")}; see leftovers.csv.`));
  }
  const right = element("div", "", drawWarnings(sheet.warnings));
  if (!sheet.tables.length) right.append(element("h3", "", "This sheet gave no table."));
  const tables = [...sheet.tables].sort((a, b) => b.doubted - a.doubted || a.confidence - b.confidence);
  appendInSteps(right, tables, "table", table => drawTable(table, sheet.excerpt?.tables[table.position]));
  const heading = element("h2", "", [sheet.file, sheet.name].filter(Boolean).join(" / "));
  if (sheet.excerpt?.taught_by) heading.append(element("span", "faint", ` (labels carried from ${sheet.excerpt.taught_by})`));
  if (sheet.excerpt?.assistant) heading.append(element("span", "faint", ` (with the assistant ${sheet.excerpt.assistant})`));
  return element("article", "", heading, drawWayToFix(sheet), element("div", "sides", left, right));
}

function drawWayToFix({ file, name }) {
  const url = links.get(`${file}\n${name}`);
  if (url) {
    const link = Object.assign(element("a", "", "Correct this sheet"), { href: url });
    return element("p", "fix faint", link, " while ", element("code", "", "cellrole up"), " runs");
  }
  const here = decodeURIComponent(new URL(".", location.href).pathname);
  const isWindows = /^\/[a-z]:/i.test(here);
  const quoted = text => (isWindows ? `"${text.replace(/["%$`!]/g, "?")}"` : `'${text.replaceAll("'", "'\\''")}'`);
  const folder = extraction.startsWith("~") ? extraction : (here.slice(isWindows ? 1 : 0) + extraction).replace(/\/\.$/, "");
  const command = `cellrole up --from ${quoted(folder)} --fix ${quoted([file, name].filter(Boolean).join(" / "))}`;
  return element("p", "fix faint", "To correct this sheet: ", element("code", "", command));
}

/** Bring a table's outline into view, if its sheet is too wide to be seen whole. */
function scrollToBox(card, number) {
  const box = card.querySelector(`.box[data-number="${number}"]`);
  const frame = card.querySelector(".scroll");
  if (box) frame.scrollLeft = Math.min(box.offsetLeft - MARGIN, box.offsetLeft + box.offsetWidth + MARGIN - frame.clientWidth);
  return box;
}

function appendInSteps(parent, items, noun, draw) {
  parent.append(...items.slice(0, ITEMS_A_STEP).map(draw));
  const rest = items.slice(ITEMS_A_STEP);
  if (!rest.length) return;
  const button = parent.appendChild(element("button", "", `More (${counted(rest.length, noun)})`));
  button.onclick = () => {
    button.remove();
    appendInSteps(parent, rest, noun, draw);
  };
}

// A sheet is a CSS grid. Its first row has the letters, and its first column the numbers.

/** Lay out the shown rows or columns as tracks, with one more for each stretch that is blank or left out. */
function tracksOf(shown) {
  const tracks = [];
  let next = 0;
  shown.positions.forEach((place, at) => {
    const left = shown.n_left_out[at];
    if (place > next) tracks.push({ start: next, stop: place, isGap: left > 0, isBlank: !left });
    tracks.push({ start: place, stop: place + 1, isNamed: shown.named.includes(place) });
    next = place + 1;
  });
  if (shown.n_left_out.at(-1)) tracks.push({ start: next, stop: Infinity, isGap: true });
  return tracks;
}

/** Give the first track that a range of rows or columns touches, and the one after its last. */
function spanOf(tracks, start, stop) {
  return [tracks.findIndex(track => track.stop > start), tracks.findLastIndex(track => track.start < stop) + 1];
}

function drawSheet(excerpt) {
  const rows = tracksOf(excerpt.rows);
  const columns = tracksOf(excerpt.columns);
  const grid = element("div", "sheet");
  const put = (node, [top, bottom], [left, right]) => {
    node.style.gridArea = `${top + 2} / ${left + 2} / ${bottom + 2} / ${right + 2}`;
    return grid.appendChild(node);
  };
  const margin = [-1, 0];
  put(element("div", "edge rule pinned"), margin, margin);
  columns.forEach((track, at) => {
    put(element("div", track.isGap ? "gap" : "rule"), [0, rows.length], [at, at + 1]);
    put(drawEdge(track, letters), margin, [at, at + 1]);
  });
  rows.forEach((track, at) => {
    const stretch = track.stop === Infinity ? `rows from ${track.start + 1}` : nameOf(track, row => row + 1, "row");
    const line = track.isGap ? element("div", "gap", element("span", "", `${stretch} not shown`)) : element("div", "rule");
    put(line, [at, at + 1], [0, columns.length]);
    put(drawEdge(track, row => row + 1), [at, at + 1], margin).classList.add("pinned");
  });
  const cells = placeCells(excerpt, rows, columns);
  cells.forEach((cell, at) => {
    const before = cells[at - 1];
    const goesOn = before?.row === cell.row && before.role === cell.role && before.columns[1] === cell.columns[0];
    put(drawCell(cell, !goesOn), cell.rows, cell.columns);
  });
  excerpt.boxes.forEach(([top, left, bottom, right], at) => {
    const spans = [spanOf(rows, top, bottom), spanOf(columns, left, right)];
    const isSeen = [rows, columns].every((tracks, axis) => tracks.slice(...spans[axis]).some(track => !track.isGap));
    if (isSeen) put(element("div", "box"), ...spans).dataset.number = at + 1;
  });
  grid.style.gridTemplateColumns = ["max-content", ...widthsOf(columns, cells)].join(" ");
  grid.style.gridAutoRows = "20px";
  return grid;
}

/** Give each cell its tracks. As in a spreadsheet, text outside the tables runs on over empty cells. */
function placeCells({ cells, merges, boxes }, rows, columns) {
  const mergeAt = new Map(merges.map(merge => [`${merge[0]} ${merge[1]}`, merge]));
  return cells.texts.map((text, at) => {
    const [row, column] = [cells.rows[at], cells.columns[at]];
    const merge = mergeAt.get(`${row} ${column}`);
    const [isBold, indent] = cells.looks[cells.styles[at]];
    const cell = { row, column, text, isBold, indent, role: roles[cells.roles[at]], isFigure: FIGURE.test(text) };
    const boxAhead = boxes.filter(box => box[0] <= row && row < box[2] && column < box[3]);
    const obstacle = Math.min(cells.rows[at + 1] === row ? cells.columns[at + 1] : Infinity, ...boxAhead.map(box => box[1]));
    cell.rows = spanOf(rows, row, merge ? merge[2] : row + 1);
    cell.columns = spanOf(columns, column, merge ? merge[3] : column + 1);
    if (!merge && !cell.isFigure && text.length > WIDEST_COLUMN / 2) {
      const end = Math.min(columns.length, cell.columns[0] + Math.ceil(text.length / 8));
      while (cell.columns[1] < end && !columns[cell.columns[1]].isGap && columns[cell.columns[1]].stop <= obstacle) cell.columns[1]++;
    }
    return cell;
  });
}

function widthsOf(columns, cells) {
  const widths = columns.map(track => (track.isGap || track.isBlank ? 0 : 3));
  const needs = cell => cell.text.length + cell.indent + (cell.role?.mark ? 2 : 0);
  const isSingle = cell => cell.columns[1] - cell.columns[0] === 1;
  for (const cell of cells.filter(isSingle)) {
    widths[cell.columns[0]] = Math.max(widths[cell.columns[0]], Math.min(needs(cell), WIDEST_COLUMN));
  }
  for (const cell of cells.filter(cell => !isSingle(cell))) {
    const room = widths.slice(...cell.columns).reduce((sum, width) => sum + width + 1);
    widths[cell.columns[0]] += Math.max(0, Math.min(needs(cell), 2 * WIDEST_COLUMN) - room);
  }
  return widths.map(width => (width ? `calc(${width}ch + 14px)` : "max-content"));
}

function drawEdge(track, name) {
  const text = track.isGap ? "⋯" : nameOf(track, name);
  return element("div", `edge rule${track.isNamed ? " named" : ""}`, ` ${text} `);
}

function nameOf(track, name, noun = "") {
  const isOne = track.stop === track.start + 1;
  const range = isOne ? `${name(track.start)}` : `${name(track.start)}–${name(track.stop - 1)}`;
  return noun ? `${noun}${isOne ? "" : "s"} ${range}` : range;
}

function drawCell(cell, beginsRun) {
  const node = element("div", `${cell.isBold ? "bold" : ""} ${cell.isFigure ? "right" : ""}`, oneLine(cell.text));
  node.title = `${letters(cell.column)}${cell.row + 1}, ${cell.role?.name ?? "no role"}: ${cell.text}`;
  node.style.textIndent = `${cell.indent}ch`;
  return cell.role ? tinted(node, cell.role, beginsRun) : node;
}

/** A role's letter begins each run of its cells, so that nothing is told by colour alone. Data has none. */
function tinted(node, role, isMarked) {
  node.classList.add("tinted");
  node.classList.toggle("plain", !role.mark);
  node.style.setProperty("--tint", role.tint);
  if (isMarked && role.mark) node.dataset.mark = role.mark;
  return node;
}

// A table.

function drawTable(table, content) {
  const verdict = `${table.doubted ? "in doubt, " : ""}confidence ${table.confidence.toFixed(2)}`;
  const heading = element("h3", "", element("span", "number", table.position + 1), element("span", "", table.range));
  heading.append(element("span", `verdict${table.doubted ? " doubted" : ""}`, verdict), fileLink(table.path, table.place));
  const section = element("section", "", heading);
  section.dataset.number = table.position + 1;
  section.onmouseenter = () => {
    const card = section.closest("article");
    card.querySelector(".chosen")?.classList.remove("chosen");
    scrollToBox(card, section.dataset.number)?.classList.add("chosen");
  };
  if (table.title) section.append(element("p", "", table.title));
  section.append(drawWarnings(table.warnings));
  if (content) section.append(element("div", "scroll", drawRecords(content)));
  return section;
}

function drawWarnings(warnings) {
  return warnings.length ? element("ul", "", ...warnings.map(warning => element("li", "", warning))) : "";
}

function drawRecords({ size: [recordCount, columnCount], records, derived, columns }) {
  const shown = withGaps(columns.map(column => column[0]), columnCount);
  const head = shown.map(({ at, left }) => {
    if (left) return element("th", "gap", element("small", "", `${left} more`));
    const [, name, type, isDerived] = columns[at];
    return element("th", "", name, element("small", "", isDerived ? `${type}, derived` : type));
  });
  const body = withGaps(records, recordCount).map(({ at: record, left }) => {
    if (left) {
      const gap = element("td", "gap", `${counted(left, "row")} not shown`);
      gap.colSpan = shown.length;
      return element("tr", "", gap);
    }
    const values = shown.map(({ at, left }) => {
      if (left) return element("td", "gap");
      const [, , type, , texts] = columns[at];
      const value = element("td", NUMERIC_TYPES.includes(type) ? "right" : "", oneLine(texts[record]));
      value.title = texts[record];
      return value;
    });
    return element("tr", derived[record] ? "derived" : "", ...values);
  });
  return element("table", "", element("tr", "", ...head), ...body);
}

/** List the positions in `places`, and between them how many of the `count` places are left out. */
function withGaps(places, count) {
  return [...places, count].flatMap((place, at) => {
    const left = place - (places[at - 1] ?? -1) - 1;
    return [...(left ? [{ left }] : []), ...(place < count ? [{ at }] : [])];
  });
}

function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  node.className = classes;
  node.append(...children);
  return node;
}

function byId(id) {
  return document.getElementById(id);
}

function letters(column) {
  return (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}

function oneLine(text) {
  return text.replace(/[\r\n\t]+/g, " ");
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

addEventListener("DOMContentLoaded", start);
addEventListener("error", event => event.target.src?.endsWith("/index.js") && byId("advice").replaceChildren(LOST), true);
