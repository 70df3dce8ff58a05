// Draws one game: the board before a query, what that query will do, and why the policy chose it.

const TRAIL = 8;
const BLOCK = "h.76q.08 0 .08.08v.76q0 .08-.08.08h-.76q-.08 0-.08-.08v-.76q0-.08.08-.08z";

const blockShape = ([row, column]) => `M${column - 0.38} ${row - 0.46}${BLOCK}`;
const point = ([row, column]) => `${column} ${row}`;
const spoken = ([row, column]) => `(${row},\u00a0${column})`;
const ahead = ([row, column], [down, right], steps) => [row + down * steps, column + right * steps];
const shift = ([row, column]) => `translate(${column}px, ${row}px)`;

function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A line that ends in an open arrowhead.
function arrowShape(from, to, head) {
  const angle = Math.atan2(to[0] - from[0], to[1] - from[1]);
  const barb = (turn) => point(ahead(to, [Math.sin(angle + turn), Math.cos(angle + turn)], -head));
  return `M${point(from)}L${point(to)}M${barb(0.65)}L${point(to)}L${barb(-0.65)}`;
}

class Board {
  constructor(svg) {
    this.svg = svg;
    const margin = Math.max(size * 0.05, 0.3);
    svg.setAttribute("viewBox", `${0.5 - margin} ${0.5 - margin} ${size + margin * 1.2} ${size + margin * 1.2}`);
    // Marks grow on a large board, where a cell is only a few pixels.
    this.scale = Math.max(1, size / 16);
    svg.style.setProperty("--line", `${Math.min(0.075 * this.scale, 0.013 * size)}px`);
    this.drawGrid(margin);
    const layer = (name) => add(svg, "path", { class: name });
    add(svg, "rect", { class: "goal", x: data.finish[1] - 0.5, y: data.finish[0] - 0.5, width: 1, height: 1 });
    [this.trail, this.blocks, this.changed, this.ghost] = ["trail", "blocks", "changed", "ghost"].map(layer);
    const [cy, cx] = data.finish;
    add(svg, "circle", { class: "finish", cx, cy, r: 0.3 * this.scale ** 0.8 });
    add(svg, "circle", { class: "finish-dot", cx, cy, r: 0.11 * this.scale });
    this.arrow = layer("arrow");
    this.piece = add(svg, "g", {});
    if (this.scale > 1) add(this.piece, "circle", { class: "halo", r: 0.6 * this.scale });
    add(this.piece, "circle", { class: "piece", r: 0.3 * this.scale ** 0.6 });
  }

  drawGrid(margin) {
    add(this.svg, "rect", { class: "floor", x: 0.5, y: 0.5, width: size, height: size });
    // Browsers misplace text whose font is a fraction of a unit, so it is set large and scaled down.
    const label = (number, x, y) => {
      const transform = `translate(${x} ${y}) scale(${margin * 0.03})`;
      add(this.svg, "text", { transform }).textContent = number;
    };
    let lines = "";
    for (let i = 1; i <= size; i++) {
      if (i < size) lines += `M${i + 0.5} .5v${size}M.5 ${i + 0.5}h${size}`;
      if (size > 15 && i % 5 !== 0 && i !== 1) continue;
      label(i, i, 0.5 - margin / 2);
      label(i, 0.5 - margin / 2, i);
    }
    add(this.svg, "path", { class: "grid", d: lines });
  }

  draw(game, step) {
    const piece = game.pieceBefore(game.position);
    let blocks = "";
    game.blocks.forEach((isBlock, index) => {
      const cell = [Math.floor(index / size) + 1, (index % size) + 1];
      if (isBlock && !(step?.emptied && sameCell(cell, step.emptied))) blocks += blockShape(cell);
    });
    const trail = [];
    for (let i = Math.max(0, game.position - TRAIL); i <= game.position; i++) trail.push(point(game.pieceBefore(i)));
    this.blocks.setAttribute("d", blocks);
    this.trail.setAttribute("d", `M${trail.join("L")}`);
    this.changed.setAttribute("d", step?.emptied ? blockShape(step.emptied) : "");
    this.ghost.setAttribute("d", step?.filled && !isStuck(step) ? blockShape(step.filled) : "");
    this.arrow.setAttribute("d", step ? this.arrowOf(step) : "");
    this.arrow.classList.toggle("idle", step !== null && isIdle(step));
    this.arrow.classList.toggle("edit", step?.coin === 1);
    this.piece.style.transform = shift(piece);
    this.svg.setAttribute("aria-label", `The piece is at ${spoken(piece)}, the finish at ${spoken(data.finish)}.`);
    for (const motion of this.svg.getAnimations({ subtree: true })) motion.cancel();
  }

  arrowOf(step) {
    const { offset } = data.directions[step.direction];
    if (step.emptied && !step.filled) return `M${point(ahead(step.emptied, [1, 1], -0.2))}l.4 .4m0-.4l-.4 .4`;
    const tip = sameCell(step.from, step.to) ? ahead(step.from, offset, 0.56 * this.scale ** 0.8) : step.to;
    return arrowShape(step.from, tip, 0.18 * this.scale);
  }

  // Shows the piece coming from the cell that it has just left.
  glide(from, to, duration) {
    this.piece.animate({ transform: [shift(from), shift(to)] }, { duration, easing: "ease-out" });
  }
}

// Whether a ram meets a block that cannot move.
const isStuck = ({ emptied, filled }) => emptied !== null && filled !== null && sameCell(emptied, filled);
const isIdle = (step) => sameCell(step.from, step.to) && (isStuck(step) || !(step.emptied || step.filled));

function describe(step) {
  const { from, to, emptied, filled } = step;
  const arrival = sameCell(to, data.finish) ? "the finish, and wins" : spoken(to);
  if (emptied && filled && !isStuck(step)) {
    return `Rams the block from ${spoken(emptied)} to ${spoken(filled)}, and stops at ${arrival}.`;
  }
  const move = sameCell(from, to) ? null : `Slides to ${arrival}.`;
  if (isStuck(step)) return `The block at ${spoken(emptied)} cannot move. ${move ?? ""}`.trim();
  if (filled) return `Places a block at ${spoken(filled)}.`;
  if (emptied) return `Removes the block at ${spoken(emptied)}.`;
  return move ?? "Nothing changes.";
}

function describeEnd({ length, queries, outcome }) {
  if (length < queries) return "The game goes on, past what this page holds.";
  const count = `${grouped(queries)} ${queries === 1 ? "query" : "queries"}`;
  return outcome === "won" ? `Won in ${count}.` : `Not won: ${outcome} after ${count}.`;
}

function figure(cost) {
  if (!Number.isFinite(cost)) return Number.isNaN(cost) ? "" : cost > 0 ? "∞" : "−∞";
  return Math.abs(cost) >= 1e6 ? cost.toExponential(1) : cost.toFixed(Math.abs(cost) >= 1e3 ? 0 : 2);
}

// The course of the whole game: the policy's cost for its coin or, with no costs, the distance to the finish.
class Course {
  constructor(element, game, longest) {
    this.canvas = element.querySelector("canvas");
    this.cursor = element.querySelector(".cursor");
    this.longest = Math.max(longest, 1);
    this.values = Float32Array.from({ length: game.length + 1 }, (_, index) => {
      const [row, column] = game.pieceBefore(index);
      if (!game.costs) return Math.max(Math.abs(row - data.finish[0]), Math.abs(column - data.finish[1]));
      return game.cost(Math.min(index, game.length - 1), game.step(Math.min(index, game.length - 1)).coin);
    });
    const finite = this.values.filter(Number.isFinite);
    [this.low, this.high] = [Math.min, Math.max].map((pick) => finite.reduce((a, b) => pick(a, b), finite[0] ?? 0));
    element.querySelector("figcaption").textContent = game.costs
      ? `Cost of the chosen coin through the game: ${figure(this.low)} to ${figure(this.high)}`
      : `Distance to the finish through the game: ${this.low} to ${this.high} cells`;
    new ResizeObserver(() => this.paint()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.paint());
  }

  // One stroke for each column of pixels, so that the cost of painting does not grow with the game.
  paint() {
    const { canvas, values } = this;
    const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
    const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
    const level = (value) => height * (0.9 - (0.8 * (value - this.low)) / (this.high - this.low || 1));
    const pen = canvas.getContext("2d");
    const stride = Math.ceil(this.longest / Math.max(width, 1));
    for (let index = 0; index < values.length; index += stride) {
      const near = values.subarray(index, index + stride).filter(Number.isFinite);
      if (near.length === 0) continue;
      for (const pick of [Math.max, Math.min]) pen.lineTo((index / this.longest) * width, level(pick(...near)));
    }
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = (stride > 1 ? 1 : 1.5) * devicePixelRatio;
    pen.lineJoin = "round";
    pen.stroke();
  }

  mark(position) {
    this.cursor.style.left = `${(100 * position) / this.longest}%`;
  }
}

class Side {
  constructor(element, game, longest) {
    this.element = element;
    this.game = game;
    this.find = (selector) => element.querySelector(selector);
    this.board = new Board(this.find(".board"));
    this.course = new Course(this.find(".course"), game, longest);
    this.pips = data.directions.map(({ offset: [down, right] }) =>
      add(this.find(".die"), "circle", { cx: 8 * right, cy: 8 * down, r: 1.4 }),
    );
    this.needle = add(this.find(".die"), "path", {});
  }

  show(position, glideTime) {
    const { game } = this;
    const [positionBefore, cellBefore] = [game.position, game.pieceBefore(game.position)];
    game.seek(position);
    const step = game.step(game.position);
    this.board.draw(game, step);
    if (glideTime > 0 && Math.abs(game.position - positionBefore) === 1) {
      this.board.glide(cellBefore, game.pieceBefore(game.position), glideTime);
    }
    this.course.mark(position);
    this.element.classList.toggle("over", step === null);
    this.find(".effect").textContent = step ? describe(step) : describeEnd(game);
    this.showThrows(step);
    this.showChoices(step);
  }

  showThrows(step) {
    const direction = step && data.directions[step.direction];
    this.find(".coin").textContent = step ? step.coin + 1 : "";
    this.find(".coin-name").textContent = step ? data.coins[step.coin] : "coin";
    this.find(".face").textContent = step ? data.actions[step.action] : "–";
    this.find(".die-name").textContent = step ? data.dice[step.die].name : "die";
    this.find(".direction").textContent = step ? direction.name : "–";
    this.pips.forEach((pip, face) => pip.classList.toggle("on", step !== null && face < data.dice[step.die].faces));
    const reach = (steps) => ahead([0, 0], direction.offset, steps);
    this.needle.setAttribute("d", step ? arrowShape(reach(-2), reach(8), 5.5) : "");
  }

  // The cells of the table stand in the order of `Game.cost`, once the coins' are put first.
  showChoices(step) {
    const cells = [".coin-row td", ".face-row td"].flatMap((kind) => [...this.element.querySelectorAll(kind)]);
    const chosen = step ? [step.coin, 2 + 2 * step.action + step.die] : [];
    const cost = (option) => this.game.cost(this.game.position, option);
    cells.forEach((cell, option) => {
      const isChosen = chosen.includes(option);
      cell.textContent = figure(cost(option)) || (isChosen ? "✓" : "");
      cell.classList.toggle("chosen", isChosen);
      cell.classList.toggle("cheaper", cost(option) < cost(option ^ 1));
    });
  }
}

