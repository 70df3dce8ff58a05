// The slider, the buttons and the keys. The position is the number of queries already played.

const byId = (id) => document.getElementById(id);
const games = data.sides.map((side) => new Game(side));
const longest = Math.max(...games.map((game) => game.length));
const sides = [...document.querySelectorAll(".side")].map((element, i) => new Side(element, games[i], longest));
const playIcon = byId("play").querySelector("path");
const ICONS = { play: playIcon.getAttribute("d"), pause: "M4 3h3v10H4zM9 3h3v10H9z" };
const isCalm = matchMedia("(prefers-reduced-motion: reduce)");

let position = 0;
let nextFrame = null;

function show(wanted, glideTime = 0) {
  position = Math.max(0, Math.min(longest, Math.floor(wanted)));
  for (const side of sides) side.show(position, isCalm.matches ? 0 : glideTime);
  byId("slider").value = position;
  byId("slider").style.setProperty("--done", position / (longest || 1));
  byId("query").value = position < longest ? position + 1 : "";
  document.body.classList.toggle("at-fork", position === data.disagreement);
}

function pause() {
  cancelAnimationFrame(nextFrame);
  nextFrame = null;
  playIcon.setAttribute("d", ICONS.play);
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
  playIcon.setAttribute("d", ICONS.pause);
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

const commands = {
  first: () => go(0),
  back: ({ shiftKey }) => go(position - (shiftKey ? 10 : 1)),
  play: () => (nextFrame === null ? play() : pause()),
  forward: ({ shiftKey }) => go(position + (shiftKey ? 10 : 1)),
  last: () => go(longest),
  fork: () => go(data.disagreement ?? position),
};

const keys = {
  Home: commands.first,
  ArrowLeft: commands.back,
  " ": commands.play,
  ArrowRight: commands.forward,
  End: commands.last,
  PageUp: () => go(position - 100),
  PageDown: () => go(position + 100),
  d: commands.fork,
  D: commands.fork,
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
};

for (const [id, command] of Object.entries(commands)) byId(id)?.addEventListener("click", command);

document.addEventListener("keydown", (event) => {
  const isForOthers = event.ctrlKey || event.metaKey || event.altKey || event.target === byId("query");
  if (isForOthers || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key](event);
});
// Some browsers click the focused button when Space comes up.
document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());

byId("slider").addEventListener("input", ({ target }) => go(Number(target.value)));
byId("query").addEventListener("focus", pause);
byId("query").addEventListener("change", ({ target }) => go(target.value === "" ? position : target.value - 1));
byId("query").addEventListener("keydown", ({ key, target }) => key === "Enter" && target.blur());

for (const plot of document.querySelectorAll(".plot")) {
  const scrub = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    go(Math.round(((clientX - left) / width) * longest));
  };
  plot.addEventListener("click", scrub);
  plot.addEventListener("pointermove", (event) => event.buttons === 1 && scrub(event));
}

byId("slider").max = byId("query").max = longest;
byId("query").placeholder = "end";
byId("query").style.width = `${Math.max(String(longest).length, 3) + 2}ch`;
byId("total").textContent = ` of ${grouped(longest)}`;
byId("fork-mark")?.style.setProperty("--done", data.disagreement / longest);
show(data.disagreement ?? 0);
