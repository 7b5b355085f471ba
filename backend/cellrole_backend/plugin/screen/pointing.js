// The pane that scrolls, and what the mouse selects in it. A place is [row band, column band].

const SCROLL_DELAY = 250; // milliseconds outside the pane before it scrolls, so that a slip moves nothing
const RIGHT_BUTTON = 2;
const SCROLL_SPEED = 0.012; // pixels a millisecond, for each pixel that the pointer is outside

class Pane {
  // `owner` has the layout, and hears of each gesture.
  constructor(element, owner) {
    this.element = element;
    this.owner = owner;
    this.canvas = element.querySelector("canvas");
    this.context = this.canvas.getContext("2d");
    this.drag = null;
    this.canvas.addEventListener("pointerdown", (event) => this.press(event));
    this.canvas.addEventListener("pointermove", (event) => this.move(event));
    this.canvas.addEventListener("pointerup", (event) => this.release(event));
    this.canvas.addEventListener("pointercancel", () => this.cancel());
    this.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("scroll", () => (this.drag ? this.extend() : owner.show()));
    new ResizeObserver(() => owner.show()).observe(element);
  }

  get view() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    return [Math.round(scrollLeft), Math.round(scrollTop), clientWidth, clientHeight];
  }

  draw(scene) {
    const { rows, columns, gutter } = scene.layout;
    const { canvas } = this;
    canvas.parentElement.style.cssText = `width:${gutter + columns.length}px;height:${ROW_HEIGHT + rows.length}px`;
    const [, , width, height] = this.view;
    const scale = window.devicePixelRatio;
    Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    this.context.scale(scale, scale);
    // The frozen parts are smaller views, drawn over the corner of the whole one.
    const [across, down] = this.frozen.map(([start, size], axis) => [
      [this.view[axis], this.view[axis + 2]],
      ...(size ? [[start, size + [gutter, ROW_HEIGHT][axis]]] : []),
    ]);
    for (const view of down.flatMap(([y, high]) => across.map(([x, wide]) => [x, y, wide, high]))) {
      this.context.save();
      this.context.clip(new Path2D(`M0 0h${view[2]}v${view[3]}H0z`));
      new Drawing(this.context, { ...scene, view }).draw();
      this.context.restore();
    }
    this.context.fillStyle = FAINT_INK;
    if (across[1]) this.context.fillRect(across[1][1] - 1, 0, 1, height);
    if (down[1]) this.context.fillRect(0, down[1][1] - 1, width, 1);
  }

  get frozen() {
    const { layout, labels, shownTables } = this.owner;
    return frozenParts(layout, labels, shownTables, this.view, this.room);
  }

  // Scrolls as little as brings the box's first cell into view, clear of the frozen parts.
  reveal([top, left]) {
    const { layout } = this.owner;
    const [x, y, width, height] = layout.rectangleOf([top, left, top + 1, left + 1]);
    const [viewX, viewY, viewWidth, viewHeight] = this.view;
    const nearest = (now, start, size, room) => Math.min(start, Math.max(now, start + size - room));
    this.element.scrollTo(
      nearest(viewX, x, width, viewWidth - layout.gutter),
      nearest(viewY, y, height, viewHeight - ROW_HEIGHT),
    );
    const covered = this.frozen.map(([, size], axis) => Math.max(this.view[axis] + size - [x, y][axis], 0));
    this.element.scrollBy(-covered[0], -covered[1]);
  }

  // The pointer's offset from the corner where the headings meet the cells.
  offsetOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left - this.owner.layout.gutter, event.clientY - top - ROW_HEIGHT];
  }

  get room() {
    return [this.view[2] - this.owner.layout.gutter, this.view[3] - ROW_HEIGHT];
  }

  // Outside the pane, the pointer means the nearest cell in view. A drag treats the frozen parts as outside.
  pixelAt(offset) {
    return this.frozen.map(([start, size], axis) => {
      const pixel = Math.min(Math.max(offset[axis], this.marginOf(axis)), this.room[axis] - 1);
      return pixel + (pixel < size ? start : this.view[axis]);
    });
  }

  marginOf(axis) {
    return this.drag && !this.drag.isFromFrozen[axis] ? this.frozen[axis][1] : 0;
  }

  placeAt(offset) {
    const { rows, columns } = this.owner.layout;
    const [x, y] = this.pixelAt(offset);
    return [rows.bandAt(y), columns.bandAt(x)];
  }

  isOn(offset, [x, y], radius) {
    const pixel = this.pixelAt(offset).map((each, axis) => each + Math.min(offset[axis], 0));
    return Math.hypot(x - pixel[0], y - pixel[1]) <= radius;
  }

  // If the pointer is on one of a table's two grips: the place of the opposite corner, which stays where it is.
  cornerOppositeGrip(offset) {
    const { layout, shownTables } = this.owner;
    for (const table of this.tablesNear(offset, shownTables)) {
      const held = layout.gripsOf(table).findIndex((grip) => this.isOn(offset, grip, GRIP_RADIUS + 1));
      if (held !== NONE) return held ? layout.placeOf(table[0], table[1]) : layout.placeOf(table[2] - 1, table[3] - 1);
    }
  }

  tableOfCross(offset) {
    const { layout, shownTables } = this.owner;
    return this.tablesNear(offset, shownTables).find((table) => this.isOn(offset, layout.crossOf(table), CROSS_RADIUS));
  }

  tablesNear(offset, tables) {
    const [top, left, bottom, right] = this.owner.layout.boxBetween(this.placeAt(offset), this.placeAt(offset));
    return tables.filter((table) => overlap(table, [top - 1, left - 1, bottom + 1, right + 1]));
  }

  press(event) {
    if (this.drag || (event.button !== 0 && event.button !== RIGHT_BUTTON)) return;
    const offset = this.offsetOf(event);
    const crossed = event.button !== RIGHT_BUTTON && this.tableOfCross(offset);
    if (crossed) return this.owner.removeTable(crossed);
    this.canvas.setPointerCapture(event.pointerId);
    const place = this.placeAt(offset);
    // Where a drag begins settles what it takes, however it drifts afterwards.
    const corner = event.button === RIGHT_BUTTON ? undefined : this.cornerOppositeGrip(offset);
    const tool = corner ? TABLE_TOOL : event.button === RIGHT_BUTTON ? SWAP_TOOL : null;
    const whole = corner ? {} : { rows: offset[0] < 0, columns: offset[1] < 0 };
    const first = corner ?? ((event.shiftKey && this.owner.anchor) || place);
    const isFromFrozen = this.frozen.map(([, size], axis) => offset[axis] < size && size > 0);
    this.drag = {
      offset,
      first,
      whole,
      tool,
      isFromFrozen,
      adds: event.ctrlKey || event.metaKey,
      scrolledAt: event.timeStamp,
    };
    this.owner.beginGesture(first, this.drag.adds);
    this.extend();
    const { drag } = this;
    const scroll = (now) => this.drag === drag && (this.scrollTowardsPointer(now), requestAnimationFrame(scroll));
    requestAnimationFrame(scroll);
  }

  move(event) {
    const offset = this.offsetOf(event);
    if (!this.drag) {
      const crossed = this.tableOfCross(offset);
      this.canvas.style.cursor = crossed ? "pointer" : this.cornerOppositeGrip(offset) ? "nwse-resize" : "";
      this.canvas.title = crossed ? `Remove the table ${boxName(crossed)}` : "";
      return this.owner.hover(this.placeAt(offset));
    }
    this.drag.offset = offset;
    this.extend();
  }

  release(event) {
    if (!this.drag) return;
    this.move(event);
    const { first, whole, offset, tool } = this.drag;
    this.drag = null;
    const isOnPlus = whole.rows && !whole.columns && this.owner.layout.rows.kinds[first[0]] === "alike";
    if (isOnPlus && this.placeAt(offset)[0] === first[0]) this.owner.unfold(first[0]);
    else this.owner.endGesture(tool);
  }

  cancel() {
    this.drag = null;
    this.owner.clearSelection();
  }

  extend() {
    const { first, whole, offset } = this.drag;
    this.owner.select(first, this.placeAt(offset), whole);
  }

  scrollTowardsPointer(now) {
    const { drag } = this;
    const isFixed = [drag.whole.rows, drag.whole.columns];
    const past = drag.offset.map((pixel, axis) =>
      isFixed[axis] ? 0 : Math.min(pixel - this.marginOf(axis), 0) + Math.max(pixel - this.room[axis], 0),
    );
    if (!past.some(Boolean)) drag.scrolledAt = now + SCROLL_DELAY;
    if (now <= drag.scrolledAt) return;
    const step = (pixels) => Math.sign(pixels) * Math.ceil(Math.abs(pixels) * SCROLL_SPEED * (now - drag.scrolledAt));
    this.element.scrollBy(...past.map(step));
    drag.scrolledAt = now;
  }
}
