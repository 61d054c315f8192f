// Each table can be filtered and sorted, over all its rows, of which a screenful or more is shown.
const collator = new Intl.Collator(undefined, { numeric: true });
const AT_A_TIME = 2000;
const SCROLL_BAR = 20; // pixels, at most

const text = (cell) => (typeof cell === "string" ? cell : cell[0]);

function compare(a, b) {
  return typeof a === "string" ? collator.compare(a, b) : a[1] - b[1];
}

// Lets a heading such as mean_player1_score break at its underscores.
function letWrap(element) {
  const parts = element.textContent.split(/(?<=_)/);
  element.replaceChildren(...parts.flatMap((part) => [document.createElement("wbr"), part]).slice(1));
}

function pin(cell, at) {
  cell.classList.add("key");
  cell.style.left = `var(--left-${at})`;
}

// If a table scrolls sideways, its key columns stay, as far as they leave half the box to the others.
function keepInSight(box, heads) {
  const table = box.firstElementChild, widths = new Map();
  const observer = new ResizeObserver((changes) => {
    for (const { target, borderBoxSize } of changes) widths.set(target, borderBoxSize[0].inlineSize);
    table.classList.toggle("pinned", widths.get(table) > widths.get(box) - SCROLL_BAR);
    let left = 0;
    heads.forEach((head, at) => {
      const right = left + widths.get(head);
      table.style.setProperty(`--left-${at}`, right <= widths.get(box) / 2 ? `${left}px` : "auto");
      left = right;
    });
  });
  [box, table, ...heads].forEach((part) => observer.observe(part));
}

// On a phone, a wide table has no row of headings, and is sorted from this menu.
function sortMenu(headings) {
  const menu = Object.assign(document.createElement("select"), { className: "sort", ariaLabel: "Sort" });
  menu.add(Object.assign(new Option("Sort by…", "", true, true), { disabled: true }));
  headings.forEach((heading, at) => {
    menu.add(new Option(`${heading} ↑`, `${at} 1`));
    menu.add(new Option(`${heading} ↓`, `${at} -1`));
  });
  return menu;
}

function enliven(listing) {
  const table = listing.querySelector("table"), filter = listing.querySelector(".filter");
  const [input, status, more] = filter.children, heads = [...table.tHead.rows[0].cells];
  const headings = heads.map((head) => head.textContent);
  const read = (td) => (td.dataset.order ? [td.textContent, Number(td.dataset.order)] : td.textContent);
  const rows = [...table.tBodies[0].rows]
    .map((row) => [...row.cells].map(read))
    .concat(JSON.parse(listing.querySelector("script.rows")?.textContent ?? "[]"));
  const order = [...rows.keys()], hasCommands = headings.at(-1) === "command";
  const box = listing.querySelector(".scrolls"), keys = Number(listing.dataset.keys);
  let most = AT_A_TIME, find, applied;

  function makeFinder() {
    const hidden = JSON.parse(listing.querySelector("script.hidden").textContent);
    const shown = headings.map((name, at) => ({ name, values: rows.map((row) => text(row[at])) }));
    return finder(shown, hidden.map(([name, values]) => ({ name, values })));
  }

  function cellFor(cell, at) {
    const td = document.createElement("td"), heading = headings[at];
    td.textContent = text(cell);
    keepNumbersWhole(td);
    td.dataset.heading = heading;
    td.className = heads[at].className;
    if (heading === "verdict") td.className = td.textContent.split(":")[0];
    if (heading === "command" || heading === "experiment") td.className = heading;
    if (at < keys) pin(td, at);
    return td;
  }

  // A command is too long for a column, so it has a line of its own under its row.
  function addRow(body, row) {
    const cells = row.map(cellFor), command = hasCommands && cells.pop();
    body.insertRow().append(...cells);
    if (!command) return;
    command.colSpan = cells.length;
    Object.assign(body.insertRow(), { className: "under" }).append(command);
  }

  function show() {
    applied = input.value;
    const { wanted, problem } = applied ? (find ??= makeFinder())(applied) : {};
    const found = wanted ? order.filter((row) => wanted.has(row)) : order;
    const body = document.createElement("tbody"), first = found.slice(0, most);
    for (const row of first) addRow(body, rows[row]);
    table.tBodies[0].replaceWith(body);
    status.textContent = problem ?? (first.length < rows.length ? `${first.length} of ${rows.length} rows` : "");
    status.className = problem ? "inconsistent" : "quiet";
    more.hidden = found.length <= most;
  }

  function showFromTheTop() {
    show();
    box.scrollTop = 0;
  }

  function sortBy(at, sign) {
    for (const other of heads) other.removeAttribute("aria-sort");
    heads[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    menu.value = `${at} ${sign}`;
    order.sort((a, b) => sign * compare(rows[a][at], rows[b][at]));
    showFromTheTop();
  }

  if (hasCommands) heads.at(-1).remove();
  const menu = sortMenu(hasCommands ? headings.slice(0, -1) : headings);
  menu.addEventListener("change", () => sortBy(...menu.value.split(" ").map(Number)));
  if (rows.length > 2) filter.after(menu);
  heads.forEach((head, at) => {
    letWrap(head.firstChild);
    if (at < keys) pin(head, at);
    head.addEventListener("click", () => sortBy(at, head.getAttribute("aria-sort") === "ascending" ? -1 : 1));
  });
  keepInSight(box, heads.slice(0, keys));
  input.addEventListener("input", showFromTheTop);
  // After Back, a browser puts the text back without an input event, as late as just after pageshow.
  const catchUp = () => input.value !== applied && ((listing.open = true), show());
  addEventListener("pageshow", () => setTimeout(catchUp));
  more.addEventListener("click", () => ((most += AT_A_TIME), show()));
  filter.hidden = rows.length < 6;
  show();
}

document.querySelectorAll(".listing").forEach(enliven);
