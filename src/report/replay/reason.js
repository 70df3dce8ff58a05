// Why one option of a choice is better than the other. It follows reason.rs and reason_view.rs, which say it on the cards.

const CERTAIN = 16;
const LEAST_MISTAKE = 0.005;
const [SLIDE, RAM, PLACE, REMOVE] = [0, 1, 2, 3];

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const isInside = (cell, side) => cell.every((number) => number >= 1 && number <= side);

// A position has `piece`, `isBlock(cell)`, and the `values` of its outcomes by action and direction.
function effectOf({ piece, isBlock }, action, offset) {
  const isEmpty = (cell) => isInside(cell, size) && !isBlock(cell);
  const slide = (from) => (isEmpty(ahead(from, offset, 1)) ? slide(ahead(from, offset, 1)) : from);
  const effect = { to: action <= RAM ? slide(piece) : piece, emptied: null, filled: null };
  const met = ahead(effect.to, offset, 1);
  if (action === SLIDE || !isInside(met, size)) return effect;
  if (action !== RAM) {
    if (isBlock(met) === (action === PLACE)) return effect;
    return { ...effect, [action === PLACE ? "filled" : "emptied"]: met };
  }
  const pushed = slide(met);
  return pushed === met ? effect : { to: ahead(pushed, offset, -1), emptied: met, filled: pushed };
}

function after({ isBlock }, { to, emptied, filled }) {
  const isFlipped = (cell) => [emptied, filled].some((changed) => changed !== null && sameCell(changed, cell));
  return { piece: to, isBlock: (cell) => isBlock(cell) !== isFlipped(cell) };
}

function canWin(position) {
  const wins = (action, { offset }) => sameCell(effectOf(position, action, offset).to, data.finish);
  return data.directions.some((direction) => wins(SLIDE, direction) || wins(RAM, direction));
}

function describeOutcome(piece, { to, emptied, filled }) {
  if (sameCell(to, data.finish)) return "wins";
  if (emptied && filled) return `rams its way to ${spoken(to)}`;
  if (emptied) return `removes the block at ${spoken(emptied)}`;
  if (filled) return `places a block at ${spoken(filled)}`;
  return sameCell(to, piece) ? "changes nothing" : `moves to ${spoken(to)}`;
}

const hundredths = ({ weight, chance }) => Math.floor(weight / chance);
const inQueries = (amount) => (amount / 100).toLocaleString("en-US", { minimumFractionDigits: 2 });

// All that an option can lead to. Each of its `rolls` is an action, and the die that is rolled after it.
class Prospect {
  constructor(position, name, rolls) {
    const outcomes = new Map();
    for (const [action, die] of rolls) {
      const { faces } = data.dice[die];
      const chance = CERTAIN / (rolls.length * faces);
      data.directions.slice(0, faces).forEach((direction, way) => {
        const effect = effectOf(position, action, direction.offset);
        const words = describeOutcome(position.piece, effect);
        if (!outcomes.has(words)) outcomes.set(words, { ...effect, words, chance: 0, weight: 0 });
        const outcome = outcomes.get(words);
        outcome.chance += chance;
        outcome.weight += chance * position.values[action][way];
      });
    }
    this.name = name;
    this.outcomes = [...outcomes.values()].sort((a, b) => hundredths(a) - hundredths(b));
    this.weight = sum(this.outcomes.map(({ weight }) => weight));
    this.find = ({ words }) => outcomes.get(words) ?? { chance: 0, weight: 0 };
  }

  static ofCoin(position, coin) {
    const { values } = position;
    const bestDie = (action) => (sum(values[action].slice(0, 4)) < sum(values[action].slice(4)) ? 0 : 1);
    const rolls = [2 * coin, 2 * coin + 1].map((action) => [action, bestDie(action)]);
    const prospect = new Prospect(position, data.coins[coin], rolls);
    const dice = rolls.map(([action, die]) => `${data.dice[die].name} after ${data.actions[action]}`);
    const title = `${prospect.name}, to ${coin === 0 ? "move" : "edit"}`;
    return Object.assign(prospect, { title, dice: `then ${dice.join(", ")}` });
  }

  static ofDie(position, action, die) {
    const prospect = new Prospect(position, data.dice[die].name, [[action, die]]);
    return Object.assign(prospect, { title: `${prospect.name} after ${data.actions[action]}`, dice: "" });
  }
}

function fraction(chance) {
  const common = chance & -chance;
  return [chance / common, CERTAIN / common];
}

function howOften(chance) {
  const [part, whole] = fraction(chance);
  return whole === 1 ? "every time" : `${part} ${part === 1 ? "time" : "times"} in ${whole}`;
}

// Gives the words of the outcome that adds most to the gap between the options, and the sentence about it.
function reasonOf(position, worse, better) {
  const chanceGap = (outcome) => worse.find(outcome).chance - better.find(outcome).chance;
  const partOfGap = (outcome) =>
    2 * CERTAIN * (worse.find(outcome).weight - better.find(outcome).weight) -
    chanceGap(outcome) * (worse.weight + better.weight);
  const candidates = [...better.outcomes, ...worse.outcomes].filter((outcome) => chanceGap(outcome) !== 0);
  if (candidates.length === 0) return { sentence: "Both lead to the same outcomes." };
  const decisive = candidates.reduce((a, b) => (partOfGap(b) > partOfGap(a) ? b : a));

  const isGood = chanceGap(decisive) < 0;
  const [subject, other] = isGood ? [better, worse] : [worse, better];
  const verdict = isGood ? "better" : "worse";
  const compare = (deed, [chance, otherChance]) =>
    `${howOften(chance)} it ${deed}, ` +
    (otherChance ? `against ${howOften(otherChance)} for ${other.name}` : `and ${other.name} never does`);
  // In any direction, one of the two edits changes nothing.
  const now = position.values[effectOf(position, PLACE, data.directions[0].offset).filled ? REMOVE : PLACE][0];
  const isOfKind = (outcome) => (isGood ? hundredths(outcome) < now : hundredths(outcome) > now);
  const ofKind = [subject, other].map(({ outcomes }) => sum(outcomes.filter(isOfKind).map(({ chance }) => chance)));
  const chances = [subject, other].map((prospect) => prospect.find(decisive).chance);
  let claim = ` in several ways. Above all, ${compare(decisive.words, chances)}`;
  if (partOfGap(decisive) >= CERTAIN * (worse.weight - better.weight)) {
    claim = `: ${compare(decisive.words, chances)}`;
  } else if (isOfKind(decisive) && ofKind[0] > Math.max(chances[0], ofKind[1])) {
    const together = compare(`makes the position ${verdict}`, ofKind);
    claim = `: ${together}. Above all, ${howOften(chances[0])} it ${decisive.words}`;
  }
  const sentence = `${subject.name} is ${verdict}${claim}.${consequence(position, now, decisive)}`;
  return { decisive: decisive.words, sentence };
}

function consequence(position, now, outcome) {
  if (sameCell(outcome.to, data.finish) || hundredths(outcome) === now) return "";
  const helps = hundredths(outcome) < now;
  const distance = (cell) => Math.max(...cell.map((number, axis) => Math.abs(number - data.finish[axis])));
  const nearer = distance(position.piece) - distance(outcome.to);
  let outlook = "";
  if (canWin(position) !== helps && canWin(after(position, outcome)) === helps) {
    outlook = `, and ${helps ? "one" : "no single"} move can then win`;
  } else if (helps ? nearer > 0 : nearer < 0) {
    outlook = `, with the piece ${helps ? "nearer to" : "further from"} the finish`;
  }
  const [from, to] = [now, hundredths(outcome)].map(inQueries);
  return ` That ${helps ? "lowers" : "raises"} the queries to come from ${from} to ${to}${outlook}.`;
}

// Fills in a `.reason`. Both lists have the chosen option first.
function showReason(element, position, prospects, costs) {
  const isMistake = costs[0] - costs[1] >= LEAST_MISTAKE;
  const [worse, better] = isMistake ? prospects : prospects.toReversed();
  const isTie = Math.abs(costs[0] - costs[1]) < LEAST_MISTAKE;
  const { decisive, sentence } = isTie ? { sentence: "Both are equally good here." } : reasonOf(position, worse, better);
  element.classList.toggle("is-mistake", isMistake);
  const [lead] = sentence.match(/.*?\.(?= |$)/);
  element.querySelector(".why").replaceChildren();
  add(element.querySelector(".why"), "strong", {}).textContent = lead;
  element.querySelector(".why").append(sentence.slice(lead.length));
  element.querySelectorAll(".option").forEach((option, side) => {
    const prospect = prospects[side];
    const label = side === 0 ? "Chosen" : isMistake ? "Better" : "Not chosen";
    const texts = { b: label, span: prospect.title, small: prospect.dice, "tfoot td": figure(costs[side]) };
    for (const [selector, text] of Object.entries(texts)) option.querySelector(selector).textContent = text;
    const rows = option.querySelector("tbody");
    rows.replaceChildren();
    for (const outcome of prospect.outcomes) {
      outcome.isDecisive = outcome.words === decisive;
      const row = rows.insertRow();
      row.classList.toggle("decisive", outcome.isDecisive);
      for (const text of [outcome.words, fraction(outcome.chance).join(" in "), inQueries(hundredths(outcome))]) {
        row.insertCell().textContent = text;
      }
    }
  });
  drawDiagrams(element, { ...position, size, finish: data.finish }, prospects.map(({ outcomes }) => outcomes));
}

