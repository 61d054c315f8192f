// A click on a column's heading sorts by it, and a second click reverses the order.
const collator = new Intl.Collator(undefined, { numeric: true });

function compare(a, b) {
  if (a.dataset.order === undefined) return collator.compare(a.textContent, b.textContent);
  return (Number(a.dataset.order) || 0) - (Number(b.dataset.order) || 0);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const at = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[at], b.cells[at])));
  });
}
