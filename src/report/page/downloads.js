// Adds the buttons that save each chart and table.

// How many times larger a saved PNG is than the chart's SVG.
const PNG_SCALE = 3;

function save(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function addButtons(parent, stem, makers) {
  const row = Object.assign(document.createElement("p"), { className: "save" });
  for (const [extension, make] of Object.entries(makers)) {
    const button = Object.assign(document.createElement("button"), { textContent: `Save ${extension.toUpperCase()}` });
    button.addEventListener("click", async () => save(`${stem}.${extension}`, await make()));
    row.append(button);
  }
  parent.append(row);
}

async function pngOf(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const [width, height] = [image.width, image.height].map((side) => side * PNG_SCALE);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// A figure becomes a plain number, and an interval two. Names need no guard: none can begin like a formula.
function fieldsOf(cell) {
  const text = cell.textContent;
  const plain = (figure) => figure.replaceAll(",", "").replace("−", "-").replace(/^\+/, "");
  if (!cell.matches(".interval")) return [cell.matches("th, [class]") ? text : plain(text)];
  if (cell.matches("th")) return ["low", "high"].map((end) => `${cell.previousElementSibling.textContent} ${end}`);
  const [, low = "", high = ""] = text.match(/(.*) (?:to (.*)|or more)/) ?? [text, "", text.replace(" or fewer", "")];
  return [plain(low), plain(high)];
}

function csvOf(table) {
  const quoted = (field) => (/[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  const lines = [...table.rows].map((row) => [...row.cells].flatMap(fieldsOf).map(quoted).join(",") + "\n");
  // Without the byte order mark, Excel does not read names as UTF-8.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

for (const figure of document.querySelectorAll("#report figure")) {
  const text = () => new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const svg = () => new Blob([text()], { type: "image/svg+xml" });
  addButtons(figure, figure.dataset.file, { svg, png: () => pngOf(text()) });
}

for (const sheet of document.querySelectorAll("#report .sheet")) {
  const title = [sheet.getAttribute("aria-label"), sheet.closest("section").querySelector("h2").textContent];
  const stem = [...new Set(title)].join(" ").toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-");
  addButtons(sheet, stem, { csv: () => csvOf(sheet.querySelector("table")) });
}
