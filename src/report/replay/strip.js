// The course of one game: the queries still expected before each query, with its turning points marked.

// In pixels: how far a finger has to move sideways before it is no longer taken to be scrolling.
const SIDEWAYS = 12;
// In pixels: how far beside a mark a click still counts as one on the mark.
const MARK_REACH = 5;

class Strip {
  // Each strip spans its own game, and those of two sides share the height of `highest`.
  constructor(element, game, highest, signal) {
    this.plot = element.querySelector(".plot");
    this.canvas = element.querySelector("canvas");
    this.cursor = element.querySelector(".cursor");
    this.game = game;
    this.highest = highest || 1;
    this.length = Math.max(game.length, 1);
    const [first, last] = [data.first + 1, data.first + game.length].map(grouped);
    element.hidden = game.length === 0;
    element.querySelector("figcaption span").textContent =
      `Queries still expected (0 to ${grouped(Math.ceil(highest))}), from query ${first} to ${last}`;
    this.marks = [...this.plot.querySelectorAll("i")];
    for (const mark of this.marks) {
      const { query, last } = mark.dataset;
      this.place(mark, query - data.first - 1);
      mark.classList.toggle("run", last !== query);
      if (last !== query) mark.style.width = `${(100 * (last - query + 1)) / this.length}%`;
    }
    new ResizeObserver(() => this.paint()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.paint(), { signal });
  }

  // One stroke for each column of pixels, however long the game.
  paint() {
    const { canvas, game } = this;
    const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
    const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
    const level = (value) => height * (0.96 - (0.78 * value) / this.highest);
    const pen = canvas.getContext("2d");
    const stride = Math.ceil(this.length / Math.max(width, 1));
    for (let index = 0; index <= game.length; index += stride) {
      const count = Math.min(stride, game.length + 1 - index);
      const near = Array.from({ length: count }, (_, step) => game.expected(index + step)).filter(Number.isFinite);
      if (near.length === 0) continue;
      for (const pick of [Math.max, Math.min]) {
        pen.lineTo((index / this.length) * width, level(near.reduce((a, b) => pick(a, b))));
      }
    }
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = (stride > 1 ? 1 : 1.5) * devicePixelRatio;
    pen.lineJoin = "round";
    pen.stroke();
  }

  place(element, position) {
    element.style.left = `${(100 * position) / this.length}%`;
  }

  // The mark under a click, or the nearest within reach. On a long game, one pixel of the strip is many queries.
  markAt({ clientX, clientY }) {
    const distanceTo = (mark) => {
      const { left, right, top, bottom } = mark.getBoundingClientRect();
      const beside = Math.max(left - clientX, clientX - right, top - clientY, clientY - bottom);
      if (beside > MARK_REACH) return Infinity;
      // A run is a long bar, which is as near anywhere along it.
      const across = mark.classList.contains("run") ? 0 : clientX - (left + right) / 2;
      return Math.hypot(across, clientY - (top + bottom) / 2);
    };
    return this.marks.filter((mark) => distanceTo(mark) < Infinity).sort((a, b) => distanceTo(a) - distanceTo(b))[0];
  }

  // A click, a tap or a drag along the strip calls `go`. A finger that scrolls the page does not.
  onScrub(go) {
    let press = null;
    let pressedAt;
    const scrub = ({ clientX }) => {
      const { left, width } = this.plot.getBoundingClientRect();
      go(Math.round(Math.max(0, Math.min(1, (clientX - left) / width)) * this.length));
    };
    this.plot.addEventListener("click", (event) => {
      const hasDragged = Math.abs(event.clientX - pressedAt) > MARK_REACH;
      const mark = hasDragged ? undefined : this.markAt(event);
      if (mark) go(mark.dataset.query - data.first - 1);
      else scrub(event);
    });
    this.plot.addEventListener("pointerdown", ({ clientX, clientY, pointerType }) => {
      press = { clientX, clientY, isDrag: pointerType === "mouse" };
      pressedAt = clientX;
    });
    this.plot.addEventListener("pointermove", (event) => {
      if (press === null || event.buttons !== 1) return;
      const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY].map(Math.abs);
      press.isDrag ||= across > SIDEWAYS && across > 2 * down;
      if (press.isDrag) scrub(event);
    });
    for (const end of ["pointerup", "pointercancel"]) this.plot.addEventListener(end, () => (press = null));
  }
}

