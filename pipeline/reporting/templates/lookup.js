// Looks up the chance of so many or more. An entry is [value, chance of that or more], with a third
// item if it stands for a range: its top, or null if it has none. The last entry has no value.
function chanceOfAtLeast(entries, wanted) {
  const at = entries.findIndex(([value]) => value === null || value >= wanted);
  const chance = entries[at][1], [, before, top] = entries[at - 1] ?? [];
  if (top === null) return `at most ${before}`;
  return top >= wanted ? `between ${chance} and ${before}` : chance;
}

for (const lookup of document.querySelectorAll(".lookup")) {
  const [variant, statistic, input, output] = lookup.querySelectorAll("select, input, output");
  const data = JSON.parse(lookup.querySelector("script").textContent);
  const entries = () => data[statistic.value][variant.value];

  function show() {
    if (!entries()) output.value = "this variant does not count it";
    else output.value = input.value && chanceOfAtLeast(entries(), input.valueAsNumber);
    keepNumbersWhole(output);
  }

  // It starts from the lowest value that is reached less than half of the time.
  function suggest() {
    input.value = entries()?.find(([, chance]) => parseFloat(chance) < 50)[0] ?? entries()?.[0][0] ?? "";
    show();
  }

  statistic.addEventListener("change", suggest);
  lookup.addEventListener("input", show);
  addEventListener("pageshow", () => setTimeout(show));
  lookup.hidden = false;
  suggest();
}
