// The slider, the buttons, the keys and the address. The position is the number of held queries already played.

const PAUSE_ICON = "M4 3h3v10H4zM9 3h3v10H9z";
// The least milliseconds between changes of the address. Browsers refuse a page that changes it much more often.
const ADDRESS_DELAY = 400;

const address = () => new URLSearchParams(location.hash.slice(1));

function rewriteHistory(state, hash) {
  try {
    history.replaceState(state, "", hash);
  } catch {
    // A sandboxed preview has no address to change.
  }
}

// Starts the viewer in `root`, and returns the function that stops it.
function openViewer(root) {
  const byId = (id) => root.querySelector(`#${id}`);
  data = JSON.parse(byId("data").textContent);
  size = data.rows.length;
  const stopper = new AbortController();
  const listen = (target, type, listener) => target?.addEventListener(type, listener, { signal: stopper.signal });

  const games = data.sides.map((_, side) => new Game(root, side));
  const longest = Math.max(...games.map((game) => game.length));
  let highest = 0;
  for (const game of games) for (let i = 0; i < game.length; i++) highest = Math.max(highest, game.expected(i));
  const sides = [...root.querySelectorAll(".side")].map((side, i) => new Side(side, games[i], highest, stopper.signal));
  const positionOf = (query) => query - data.first - 1;
  const turningPoints = [...root.querySelectorAll("button[data-query]")];
  const playIcon = byId("play").querySelector("path");
  const PLAY_ICON = playIcon.getAttribute("d");
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)");

  let position = 0;
  let nextFrame = null;
  let addressTimer = null;

  function show(wanted, glideTime = 0) {
    position = Math.max(0, Math.min(longest, Math.floor(wanted)));
    for (const side of sides) side.show(position, isCalm.matches ? 0 : glideTime);
    byId("slider").value = position;
    byId("slider").style.setProperty("--done", position / (longest || 1));
    byId("query").value = position < longest ? data.first + position + 1 : "";
    root.querySelector(".viewer").classList.toggle("at-fork", position === data.disagreement);
    addressTimer ??= setTimeout(writeAddress, ADDRESS_DELAY);
  }

  function cancelAddress() {
    clearTimeout(addressTimer);
    addressTimer = null;
  }

  // Stepping adds nothing to the history, so that Back leaves the viewer.
  function writeAddress() {
    if (addressTimer === null) return;
    cancelAddress();
    const fields = address();
    fields.set("query", data.first + position + 1);
    rewriteHistory(history.state, `#${fields}`);
  }

  function followAddress() {
    pause();
    const query = address().get("query") ?? "";
    show(/^\d+$/.test(query) ? positionOf(Number(query)) : (data.disagreement ?? 0));
    cancelAddress();
  }

  function pause() {
    cancelAnimationFrame(nextFrame);
    nextFrame = null;
    playIcon.setAttribute("d", PLAY_ICON);
  }

  function play() {
    if (position === longest) show(0);
    let before = null;
    // Starting most of the way through a query makes the first one follow the click promptly.
    let due = 0.7;
    const advance = (now) => {
      const speed = Number(byId("speed").value);
      // A hidden tab gets no frames, and should not leap ahead on its return.
      due += (Math.min(now - (before ?? now), 250) / 1000) * speed;
      before = now;
      if (due >= 1) show(position + Math.floor(due), speed <= 5 ? 500 / speed : 0);
      due %= 1;
      if (position < longest) nextFrame = requestAnimationFrame(advance);
      else pause();
    };
    playIcon.setAttribute("d", PAUSE_ICON);
    nextFrame = requestAnimationFrame(advance);
  }

  function go(wanted) {
    pause();
    show(wanted, 160);
  }

  function changeSpeed(notches) {
    const speed = byId("speed");
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + notches));
  }

  function goToNextTurningPoint() {
    const positions = turningPoints.map(({ dataset }) => positionOf(dataset.query)).sort((a, b) => a - b);
    go(positions.find((point) => point > position) ?? positions[0] ?? position);
  }

  const commands = {
    first: () => go(0),
    back: ({ shiftKey }) => go(position - (shiftKey ? 10 : 1)),
    play: () => (nextFrame === null ? play() : pause()),
    forward: ({ shiftKey }) => go(position + (shiftKey ? 10 : 1)),
    last: () => go(longest),
    fork: () => go(data.disagreement ?? position),
  };

  const keys = {
    home: commands.first,
    arrowleft: commands.back,
    " ": commands.play,
    arrowright: commands.forward,
    end: commands.last,
    pageup: () => go(position - 100),
    pagedown: () => go(position + 100),
    d: commands.fork,
    t: goToNextTurningPoint,
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
  };

  for (const [id, command] of Object.entries(commands)) listen(byId(id), "click", command);
  for (const button of turningPoints) listen(button, "click", () => go(positionOf(button.dataset.query)));
  for (const side of sides) {
    side.strip.onScrub(go);
    listen(side.find(".to-reasons"), "click", () => side.find(".reasons").scrollIntoView());
    listen(side.find(".to-end"), "click", () => go(side.game.length));
  }

  listen(document, "keydown", (event) => {
    const key = event.key.toLowerCase();
    const isForControl = event.target === byId("query") || (key === " " && event.target.matches("button"));
    if (event.ctrlKey || event.metaKey || event.altKey || isForControl || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key](event);
  });

  // A button that was clicked would keep the focus, and Space would press it again. A click by key has no `detail`.
  listen(root, "click", ({ target, detail }) => detail > 0 && target.closest("button")?.blur());
  listen(byId("slider"), "input", ({ target }) => go(Number(target.value)));
  listen(byId("query"), "focus", pause);
  listen(byId("query"), "change", ({ target }) => go(target.value === "" ? position : positionOf(target.value)));
  listen(byId("query"), "keydown", ({ key, target }) => key === "Enter" && target.blur());

  // The address is up to date by the end of each gesture, before the next can reload or leave the page.
  for (const type of ["click", "keyup", "change", "pointerup"]) listen(document, type, writeAddress);
  listen(window, "hashchange", followAddress);
  // On the way Back, a browser may have put old values into the controls.
  listen(window, "pageshow", () => show(position));

  byId("slider").max = longest;
  Object.assign(byId("query"), { min: data.first + 1, max: data.first + longest, placeholder: "end" });
  const queries = Math.max(...games.map((game) => game.queries));
  byId("query").style.width = `${Math.max(String(queries).length, 3) + 2}ch`;
  byId("total").textContent = ` of ${grouped(queries)}`;
  byId("fork-mark")?.style.setProperty("--done", data.disagreement / longest);
  followAddress();

  return () => {
    pause();
    cancelAddress();
    stopper.abort();
  };
}

