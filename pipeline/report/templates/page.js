// Each table can be filtered and sorted, over all its rows, of which a screenful or more is shown.
const collator = new Intl.Collator(undefined, { numeric: true });
const AT_A_TIME = 2000;

const text = (cell) => (typeof cell === "string" ? cell : cell[0]);

function compare(a, b) {
  return typeof a === "string" ? collator.compare(a, b) : a[1] - b[1];
}

// A word matches any cell that holds it; name=value, only that column's cell, and only as a whole.
function matches(row, word, headings) {
  const [name, value] = word.split(/=(.*)/);
  const at = headings.findIndex((heading) => heading.toLowerCase() === name);
  if (value && at >= 0) return text(row[at]).toLowerCase() === value;
  const searched = (cell, at) => value !== undefined || headings[at] !== "command";
  return row.filter(searched).some((cell) => text(cell).toLowerCase().includes(word));
}

function enliven(listing) {
  const table = listing.querySelector("table"), filter = listing.querySelector(".filter");
  const [input, status, more] = filter.children, heads = [...table.tHead.rows[0].cells];
  const headings = heads.map((head) => head.textContent);
  const read = (td) => (td.dataset.order ? [td.textContent, Number(td.dataset.order)] : td.textContent);
  const rows = [...table.tBodies[0].rows]
    .map((row) => [...row.cells].map(read))
    .concat(JSON.parse(listing.querySelector("script")?.textContent ?? "[]"));
  let most = AT_A_TIME;

  function cellFor(cell, at) {
    const td = document.createElement("td"), heading = headings[at];
    td.textContent = text(cell);
    td.dataset.heading = heading;
    td.className = heads[at].className;
    if (heading === "verdict") td.className = td.textContent.split(":")[0];
    if (heading === "command" || heading === "experiment") td.className = heading;
    return td;
  }

  function show() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = rows.filter((row) => words.every((word) => matches(row, word, headings)));
    const body = document.createElement("tbody");
    for (const row of found.slice(0, most)) body.insertRow().append(...row.map(cellFor));
    table.tBodies[0].replaceWith(body);
    status.textContent = body.rows.length < rows.length ? `${body.rows.length} of ${rows.length} rows` : "";
    more.hidden = found.length <= most;
  }

  heads.forEach((head, at) =>
    head.addEventListener("click", () => {
      const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((a, b) => sign * compare(a[at], b[at]));
      show();
    }),
  );
  input.addEventListener("input", show);
  more.addEventListener("click", () => ((most += AT_A_TIME), show()));
  filter.hidden = rows.length < 2;
  show();
}

document.querySelectorAll(".listing").forEach(enliven);

// A page that is opened as a file may not download other files, so their bytes come as a script.
function download(event) {
  const link = event.currentTarget, name = link.pathname.split("/").pop();
  const save = () => {
    const href = window.figures ? `data:application/octet-stream;base64,${figures[name]}` : link.href;
    Object.assign(document.createElement("a"), { href, download: name }).click();
  };
  event.preventDefault();
  if (window.figures) return save();
  const script = { src: "figures/downloads.js", onload: save, onerror: save };
  document.head.append(Object.assign(document.createElement("script"), script));
}

if (location.protocol === "file:") {
  for (const link of document.querySelectorAll("a[download]")) link.addEventListener("click", download);
}
