// Draws a position twice, each time with all that one option of a choice can lead to.

// A diagram has at least this many rows, if the board does.
const LEAST_DRAWN = 7;

// The square part of the board that holds every outcome. It holds the finish too, unless that would shrink the rest much.
function frameOf({ size, piece, finish }, outcomes) {
  const around = (cells) => {
    const ends = [0, 1].map((axis) => [Math.min, Math.max].map((pick) => pick(...cells.map((cell) => cell[axis]))));
    const side = Math.min(size, Math.max(LEAST_DRAWN, ...ends.map(([low, high]) => high - low + 3)));
    const first = ([low, high]) => Math.max(1, Math.min(size + 1 - side, Math.round((low + high + 1 - side) / 2)));
    return { side, top: first(ends[0]), left: first(ends[1]) };
  };
  const cells = [piece, ...outcomes.flatMap(({ to, emptied, filled }) => [to, emptied, filled]).filter(Boolean)];
  const [tight, wide] = [around(cells), around([...cells, finish])];
  return wide.side <= Math.max(12, 1.5 * tight.side) ? wide : tight;
}

function drawDiagram(svg, position, outcomes) {
  const { piece, finish, isBlock } = position;
  const { side, top, left } = frameOf(position, outcomes);
  const [x, y] = [left - 0.5, top - 0.5];
  const margin = 0.1 * side;
  // Marks grow with the frame, so that they stay visible where a cell is only a few pixels.
  const scale = Math.max(1, side / 9);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `${x - margin} ${y - margin} ${side + 1.3 * margin} ${side + 1.3 * margin}`);
  svg.style.setProperty("--line", `${0.07 * scale}px`);
  add(svg, "rect", { class: "floor", x, y, width: side, height: side });
  const stride = side <= 8 ? 1 : side <= 16 ? 2 : side <= 32 ? 5 : 10;
  // Browsers misplace text whose font is a fraction of a unit, so it is set large and scaled down.
  const number = (text, across, down) => {
    if (text % stride !== 0) return;
    add(svg, "text", { transform: `translate(${across} ${down}) scale(${margin / 17})` }).textContent = text;
  };
  let [lines, blocks] = ["", ""];
  for (let i = 0; i < side; i++) {
    number(left + i, left + i, y - margin / 2);
    number(top + i, x - margin / 2, top + i);
    if (i > 0 && side <= 20) lines += `M${x + i} ${y}v${side}M${x} ${y + i}h${side}`;
    for (let j = 0; j < side; j++) if (isBlock([top + i, left + j])) blocks += blockShape([top + i, left + j]);
  }
  // The inner picture cuts off what leaves the frame.
  const inner = add(svg, "svg", { x, y, width: side, height: side, viewBox: `${x} ${y} ${side} ${side}` });
  add(inner, "path", { class: "grid", d: lines });
  add(inner, "path", { class: "scenery", d: blocks });
  if (!isInside([finish[0] - top + 1, finish[1] - left + 1], side)) {
    add(inner, "path", { class: "bearing", d: `M${point(piece)}L${point(finish)}` });
  }
  add(inner, "circle", { class: "finish", cx: finish[1], cy: finish[0], r: 0.32 * scale ** 0.8 });
  add(inner, "circle", { class: "finish-dot", cx: finish[1], cy: finish[0], r: 0.11 * scale });
  for (const { to, emptied, filled, chance, isDecisive } of outcomes.toSorted((a, b) => a.isDecisive - b.isDecisive)) {
    const group = add(inner, "g", { class: isDecisive ? "outcome decisive" : "outcome" });
    if (filled) add(group, "path", { class: "coming", d: blockShape(filled) });
    if (emptied) add(group, "path", { class: "going", d: `M${point(ahead(emptied, [1, 1], -0.25))}l.5 .5m0-.5l-.5 .5` });
    if (!sameCell(to, piece)) {
      const width = 0.055 * scale * Math.sqrt(chance);
      add(group, "path", { d: arrowShape(piece, to, 0.2 * scale), "stroke-width": width });
    } else if (isDecisive && !emptied && !filled) {
      add(group, "circle", { cx: piece[1], cy: piece[0], r: 0.42 * scale ** 0.6, "stroke-width": 0.1 * scale });
    }
  }
  add(inner, "circle", { class: "piece", cx: piece[1], cy: piece[0], r: 0.28 * scale ** 0.6 });
}

// `options` has the outcomes of each option.
function drawDiagrams(element, position, options) {
  element.querySelectorAll(".diagram").forEach((svg, side) => drawDiagram(svg, position, options[side]));
}

// Draws the diagrams of the reasons that came with the page.
function drawCards() {
  for (const element of document.querySelectorAll("[data-diagrams]")) {
    const { rows, piece, finish, options } = JSON.parse(element.dataset.diagrams);
    const isBlock = ([row, column]) => rows[row - 1][column - 1] === "#";
    drawDiagrams(element, { size: rows.length, piece, finish, isBlock }, options);
  }
}

