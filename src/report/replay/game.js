// One policy's game, unpacked as viewer.rs packs it. Cells are [row, column].

const STEP_BYTES = 27;
const OPTIONS = 4;

// What the open viewer says of its game, and the size of its board.
let data, size;

const grouped = (number) => number.toLocaleString("en-US");
const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// The bytes of several elements, one after another.
function unpackAll(elements) {
  const parts = elements.map((element) => unpack(element.textContent));
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((offset, part) => (bytes.set(part, offset), offset + part.length), 0);
  return bytes;
}

class Game {
  // `root` holds the packed queries, and `side` is 0 or 1.
  constructor(root, side) {
    const elements = (name) => [...root.querySelectorAll(`script.${name}[data-side="${side}"]`)];
    ({ queries: this.queries, outcome: this.outcome } = data.sides[side]);
    this.steps = unpackAll(elements("steps"));
    this.floats = new DataView(this.steps.buffer);
    this.length = this.steps.length / STEP_BYTES;
    this.values = unpackAll(elements("values"));
    // Where each query's outcomes start among those bytes.
    this.valuesAt = new Uint32Array(this.length);
    for (let index = 0, offset = 0; index < this.length; index++, offset += 1 + this.values[offset]) {
      this.valuesAt[index] = this.values[offset] > 0 ? offset + 1 : this.valuesAt[index - 1];
    }
    // A float with all bits set is NaN.
    const own = elements("own").length > 0 ? new Uint8Array(this.length * OPTIONS * 4).fill(255) : null;
    for (const { textContent, dataset } of elements("own")) own.set(unpack(textContent), dataset.offset * OPTIONS * 4);
    this.own = own && new DataView(own.buffer);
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
      randomPlay: data.randomPlay[(throws >> 6) - 1],
      coin: (throws >> 5) & 1,
      action: (throws >> 4) & 3,
      die: (throws >> 3) & 1,
      direction: throws & 7,
      from: this.pieceBefore(index),
      to: this.cellAt(offset + 1),
      emptied: this.cellAt(offset + 3),
      filled: this.cellAt(offset + 5),
      luck: this.floats.getFloat32(offset + 23, true),
    };
  }

  // The two coins come first, then the two dice for the face that came up.
  cost(index, option) {
    return index < this.length ? this.floats.getFloat32(index * STEP_BYTES + 7 + 4 * option, true) : NaN;
  }

  ownCost(index, option) {
    return this.own && index < this.length ? this.own.getFloat32((index * OPTIONS + option) * 4, true) : NaN;
  }

  // The queries to come after each action in each direction, in hundredths.
  outcomes(index) {
    let offset = this.valuesAt[index];
    let value = 0;
    const next = () => {
      let zigzag = 0;
      for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = this.values[offset++];
        zigzag |= (byte & 0x7f) << shift;
      }
      return (value += (zigzag >>> 1) ^ -(zigzag & 1));
    };
    return data.actions.map(() => data.directions.map(next));
  }

  // The queries that are expected from the position before a query, that one included.
  expected(index) {
    if (index === this.length && sameCell(this.pieceBefore(index), data.finish)) return 0;
    return 1 + Math.min(this.cost(index, 0), this.cost(index, 1));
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

