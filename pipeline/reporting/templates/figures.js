// A figure opens larger over the page. Without this script, its link leads to the image.
const viewer = document.querySelector("dialog");
let place; // to which the page was scrolled when the figure opened

function enlarge(event) {
  const wantsTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (wantsTab && event.currentTarget.getAttribute("href") !== "#") return;
  event.preventDefault();
  const link = event.currentTarget, box = viewer.querySelector(".scrolls");
  const image = link.querySelector("img").cloneNode(), legible = link.style.getPropertyValue("--least");
  image.style.width = `max(${legible}, ${1.5 * link.offsetWidth}px)`;
  box.replaceChildren(image);
  place = scrollY;
  viewer.showModal();
  history.pushState({ enlarged: true }, ""); // so that Back closes it, and stays on the page
  box.scrollTo(0, 0);
  watchScrolling(box);
}

for (const link of document.querySelectorAll("a.enlarge")) link.addEventListener("click", enlarge);
viewer.addEventListener("click", ({ target }) => target.matches("button, img") && viewer.close());
viewer.addEventListener("close", () => history.state?.enlarged && history.back());
addEventListener("popstate", () => {
  viewer.close();
  // Going back to an address that ends in #study would jump to the top of that study.
  const top = place;
  place = undefined;
  if (top !== undefined) requestAnimationFrame(() => scrollTo({ top }));
});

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
