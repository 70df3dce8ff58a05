// Shows the game that the address names in the viewer, and otherwise the rest of the page.

const replay = document.getElementById("replay");
const rest = replay.previousElementSibling;
let shown;
let closeViewer = null;
// How far the page was scrolled before opening a game.
let scrolled = 0;

// A long game may have several templates, each with some of its queries.
function templateOf(fields) {
  const isOfGame = ({ dataset }) => ["suite", "policy", "game"].every((key) => dataset[key] == fields.get(key));
  const templates = [...document.querySelectorAll("template")].filter(isOfGame);
  const query = Number(fields.get("query"));
  return templates.findLast(({ dataset }) => Number(dataset.first) <= query) ?? templates[0];
}

function route() {
  const template = templateOf(address());
  if (template === shown) return;
  closeViewer?.();
  shown = template;
  [rest.hidden, replay.hidden] = [template !== undefined, template === undefined];
  // A page with a style of its own holds the viewer's beside it.
  for (const style of document.querySelectorAll("style[data-for]")) {
    style.media = style.dataset.for === (template ? "viewer" : "page") ? "all" : "not all";
  }
  replay.replaceChildren(template?.content.cloneNode(true) ?? "");
  closeViewer = template && openViewer(replay);
  scrollTo(0, template ? 0 : scrolled);
}

rest.addEventListener("click", () => (scrolled = scrollY));
addEventListener("hashchange", route);
route();
