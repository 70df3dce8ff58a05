// One policy's panel: the board, the query's throws and their effect, and what its choices cost.

// In milliseconds: queries that are shown closer together than this are too quick to be read.
const HURRY = 70;

// Why a query leaves the board as it is.
function describeIdle(step) {
  const { offset } = data.directions[step.direction];
  const adjacent = ahead(step.from, offset, 1);
  if (!isInside(adjacent, size)) return "Nothing changes: the board ends there.";
  const cell = spoken(adjacent);
  const reasons = {
    SLIDE: `the block at ${cell} is in the way`,
    RAM: `the block at ${cell} has no room to move`,
    PLACE: `${cell} has a block already`,
    REMOVE: `${cell} has no block`,
  };
  return `Nothing changes: ${reasons[data.actions[step.action]]}.`;
}

function describe(step) {
  if (isIdle(step)) return describeIdle(step);
  const { to, emptied, filled } = step;
  const arrival = sameCell(to, data.finish) ? "the finish, and wins" : spoken(to);
  if (isStuck(step)) return `The block at ${spoken(emptied)} cannot move. Slides to ${arrival}.`;
  if (emptied && filled) return `Rams the block from ${spoken(emptied)} to ${spoken(filled)}, and stops at ${arrival}.`;
  if (filled) return `Places a block at ${spoken(filled)}.`;
  if (emptied) return `Removes the block at ${spoken(emptied)}.`;
  return `Slides to ${arrival}.`;
}

function describeEnd({ length, queries, outcome }) {
  if (data.first + length < queries) return "The game goes on, past what this page holds.";
  const count = `${grouped(queries)} ${queries === 1 ? "query" : "queries"}`;
  return outcome === "won" ? `Won in ${count}.` : `Not won: ${outcome} after ${count}.`;
}

function figure(cost) {
  if (!Number.isFinite(cost)) return Number.isNaN(cost) ? "" : cost > 0 ? "∞" : "−∞";
  return Math.abs(cost) >= 1e6 ? cost.toExponential(1) : cost.toFixed(Math.abs(cost) >= 1e4 ? 0 : 2);
}

class Side {
  constructor(element, game, highest, signal) {
    this.element = element;
    this.game = game;
    this.find = (selector) => element.querySelector(selector);
    element.classList.toggle("has-own-costs", game.own !== null);
    this.board = new Board(this.find(".board"));
    this.strip = new Strip(this.find(".strip"), game, highest, signal);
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
    this.strip.place(this.strip.cursor, game.position);
    for (const button of this.element.querySelectorAll(".turning-points button")) {
      button.classList.toggle("current", button.dataset.query - data.first - 1 === position);
    }
    this.element.classList.toggle("over", step === null);
    this.find(".effect").textContent = step ? describe(step) : describeEnd(game);
    this.showThrows(step);
    this.showChoices(step);
    this.updateReasons(step);
  }

  // The reasons take longer to draw than all the rest, so they wait while queries follow each other quickly.
  updateReasons(step) {
    const reasons = this.find(".reasons");
    const isHurried = this.reasonsTimer !== undefined;
    const draw = () => {
      reasons.classList.remove("stale");
      if (step) this.showReasons(step);
    };
    reasons.hidden = step === null;
    clearTimeout(this.reasonsTimer);
    this.reasonsTimer = setTimeout(() => {
      this.reasonsTimer = undefined;
      if (isHurried && reasons.isConnected) draw();
    }, HURRY);
    if (isHurried) reasons.classList.add("stale");
    else draw();
  }

  showReasons(step) {
    const { game } = this;
    const isBlock = ([row, column]) => game.blocks[(row - 1) * size + column - 1] === 1;
    const position = { piece: step.from, isBlock, values: game.outcomes(game.position) };
    const prospectOf = (option) =>
      option < 2 ? Prospect.ofCoin(position, option) : Prospect.ofDie(position, step.action, option - 2);
    this.element.querySelectorAll(".reasons section").forEach((section, choice) => {
      const chosen = choice === 0 ? step.coin : 2 + step.die;
      const options = [chosen, chosen ^ 1];
      const costs = options.map((option) => game.cost(game.position, option));
      const regret = costs[0] - costs[1];
      const loss = regret >= LEAST_MISTAKE ? `${figure(regret)} queries` : "nothing";
      section.querySelector("h3 span").textContent = ` loses ${loss}`;
      showReason(section.querySelector(".reason"), position, options.map(prospectOf), costs);
    });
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

  showChoices(step) {
    const { game } = this;
    const chosen = step ? [step.coin, 2 + step.die] : [];
    const excess = (option) => Math.max(0, game.cost(game.position, option) - game.cost(game.position, option ^ 1));
    this.element.querySelectorAll(".choices tbody tr").forEach((row, option) => {
      row.classList.toggle("chosen", chosen.includes(option));
      row.classList.toggle("mistake", chosen.includes(option) && excess(option) >= LEAST_MISTAKE);
      for (const [selector, cost] of [[".cost", game.cost], [".own-cost", game.ownCost]]) {
        const [mine, other] = [option, option ^ 1].map((option) => cost.call(game, game.position, option));
        row.querySelector(selector).textContent = figure(mine);
        row.querySelector(selector).classList.toggle("cheaper", mine < other);
      }
    });
    const showAmount = (selector, amount, sign, kind) => {
      const isShown = step !== null && Math.abs(amount) >= 0.005;
      this.find(selector).textContent = step ? (isShown ? sign : "") + figure(Math.abs(amount)) : "–";
      this.find(selector).dataset.kind = isShown ? kind : "";
    };
    showAmount(".coin-regret", step && excess(chosen[0]), "", "regret");
    showAmount(".die-regret", step && excess(chosen[1]), "", "regret");
    showAmount(".query-luck", step?.luck, ...(step?.luck < 0 ? ["−", "bad-luck"] : ["+", "good-luck"]));
    const play = step?.randomPlay;
    this.find(".random-play").textContent = play ? `${play.name}, it picked ${play.extent} at random.` : "";
  }
}

