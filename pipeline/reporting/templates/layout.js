// On a phone, what is long starts folded.
if (matchMedia("(max-width: 44rem)").matches) {
  for (const part of document.querySelectorAll("details.long")) part.open = false;
}

// A browser may break a line at any hyphen, even that of 2e-14, and would part a value from its ±.
function keepNumbersWhole(element) {
  const whole = (text) => Object.assign(document.createElement("span"), { className: "whole", textContent: text });
  for (const node of [...element.childNodes]) {
    if (node.nodeType !== Node.TEXT_NODE) keepNumbersWhole(node);
    const parts = node.data?.split(/((?:[-+]?\d[\d.,]*(?:e-\d+)?%? )?± [\d.,]*\d(?:e-\d+)?%?|-?[\d.]+e-\d+%?|-\d[\d.,]*%?)/);
    if (parts?.length > 1) node.replaceWith(...parts.map((part, at) => (at % 2 ? whole(part) : part)));
  }
}

document.querySelectorAll(".findings, .card p, .question").forEach(keepNumbersWhole);

// A box that scrolls says so, in the line above it. A phone shows no scroll bar.
const sizes = new ResizeObserver((changes) => {
  const boxes = changes.map(({ target }) => target.closest(".scrolls")).filter(Boolean);
  const cues = boxes.map((box) => {
    const ways = [];
    if (box.scrollWidth > box.clientWidth + 1) ways.push("sideways ↔");
    if (box.scrollHeight > box.clientHeight + 1) ways.push("up and down ↕");
    return [box.parentElement.querySelector(".cue"), ways.length ? `Scrolls ${ways.join(", ")}` : ""];
  });
  // In the next frame, since a cue can itself change the size of its box.
  requestAnimationFrame(() => cues.forEach(([cue, text]) => (cue.textContent = text)));
});

function watchScrolling(box) {
  sizes.observe(box);
  sizes.observe(box.firstElementChild);
}

document.querySelectorAll(".listing .scrolls").forEach(watchScrolling);
