// Shows the game that the address names in the viewer, and otherwise the rest of the page.

const replay = document.getElementById("replay");
const rest = replay.previousElementSibling;
const links = [...rest.querySelectorAll('a[href*="game="]')];
let shown;
let closeViewer = null;
// The reader's place in the rest of the page: the index of a link, and how far it was below the top of the window.
let place = null;
let clicked = null;

const isSameGame = (get, fields) => ["suite", "policy", "game"].every((key) => get(key) == fields.get(key));

// A long game may have several templates, each with some of its queries.
function templateOf(fields) {
  const isOfGame = ({ dataset }) => isSameGame((key) => dataset[key], fields);
  const templates = [...document.querySelectorAll("template")].filter(isOfGame);
  const query = Number(fields.get("query"));
  return templates.findLast(({ dataset }) => Number(dataset.first) <= query) ?? templates[0];
}

// A reader who came by a shared address has no place yet, and gets that of a link to the same game.
function placeOfGame(fields) {
  const fieldsOf = (link) => new URLSearchParams(link.hash.slice(1));
  const ofGame = links.filter((link) => isSameGame((key) => fieldsOf(link).get(key), fields));
  const link = ofGame.findLast((link) => fieldsOf(link).get("query") === fields.get("query")) ?? ofGame.at(-1);
  return { link: links.indexOf(link), top: innerHeight / 3 };
}

function returnToPlace() {
  const link = links[place?.link];
  if (!link) return;
  for (let part = link.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
  link.focus({ preventScroll: true });
  scrollBy(0, link.getBoundingClientRect().top - Math.min(place.top, innerHeight - 40));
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
  if (!template) return returnToPlace();
  // The history keeps the place through a reload, and through Back and Forward.
  place = clicked ?? history.state?.place ?? placeOfGame(address());
  clicked = null;
  rewriteHistory({ place }, location.hash);
  scrollTo(0, 0);
}

links.forEach((element, link) => {
  element.addEventListener("click", () => (clicked = { link, top: element.getBoundingClientRect().top }));
});
addEventListener("hashchange", route);
drawCards();
route();
