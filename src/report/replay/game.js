// One policy's game, unpacked as viewer.rs packs it. Cells are [row, column].

const data = JSON.parse(document.getElementById("data").textContent);
const size = data.rows.length;
const STEP_BYTES = 7;
const COSTS = 10;

const grouped = (number) => number.toLocaleString("en-US");
const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

class Game {
  constructor({ queries, outcome, steps, costs }) {
    this.queries = queries;
    this.outcome = outcome;
    this.steps = unpack(steps);
    this.costs = costs === null ? null : new DataView(unpack(costs).buffer);
    this.length = this.steps.length / STEP_BYTES;
    this.blocks = Uint8Array.from(data.rows.join(""), (symbol) => symbol === "#");
    // How many queries `blocks` has been through.
    this.position = 0;
  }

  cellAt(offset) {
    return this.steps[offset] === 0 ? null : [this.steps[offset], this.steps[offset + 1]];
  }

  pieceBefore(index) {
    return index === 0 ? data.piece : this.cellAt((index - 1) * STEP_BYTES + 1);
  }

  step(index) {
    if (index >= this.length) return null;
    const offset = index * STEP_BYTES;
    const throws = this.steps[offset];
    return {
      coin: throws >> 5,
      action: throws >> 4,
      die: (throws >> 3) & 1,
      direction: throws & 7,
      from: this.pieceBefore(index),
      to: this.cellAt(offset + 1),
      emptied: this.cellAt(offset + 3),
      filled: this.cellAt(offset + 5),
    };
  }

  // The two coins come first, then the two dice for each action.
  cost(index, option) {
    return this.costs && index < this.length ? this.costs.getFloat32((index * COSTS + option) * 4, true) : NaN;
  }

  // A query only flips cells, so going back over it is the same work as going forward.
  seek(wanted) {
    const target = Math.min(wanted, this.length);
    for (let index = Math.min(target, this.position); index < Math.max(target, this.position); index++) {
      this.flip(index * STEP_BYTES + 3);
      this.flip(index * STEP_BYTES + 5);
    }
    this.position = target;
  }

  flip(offset) {
    const row = this.steps[offset];
    if (row !== 0) this.blocks[(row - 1) * size + this.steps[offset + 1] - 1] ^= 1;
  }
}

