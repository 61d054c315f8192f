// Finds the rows that a text asks for: words, name=value pairs, ranges, a label, or a command.
const GAME = ""; // the name of the column of games
const COMMAND = /^pipeline simulate /;
const PAIR = /^([\p{L}\p{N}_-]+) ?= ?/u;
const NUMBER = String.raw`[-+]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?`;
const RANGE = new RegExp(`^(${NUMBER})%?\\.\\.(${NUMBER})%?$`);
const COMPARISON = new RegExp(`^([\\p{L}\\p{N}_-]+) ?([<>]=?) ?(${NUMBER})%?`, "u");
const COMPARE = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b };
const END_OF_VALUE = /^(?:[)\]"'`.,;:]*(?:\s|$)|[,;][\p{L}_][\p{L}\p{N}_-]*=)/u;
const QUOTED = /^(?:'[^']*'|"[^"]*")+(?![\p{L}\p{N}])/u;
const UNQUOTED = /^\S*?(?=[,;][\p{L}_][\p{L}\p{N}_-]*=|\s|$)/u;
const LONG_NUMBER = /^(?:\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?e\+?\d+)$/;
const BETWEEN_PAIRS = ["against", "and", "at", "for", "given", "with"];

const tidy = (text) => text.toLowerCase().replace(/\s+/g, " ").replace(/(\d%?) ?(?:\.\.| to ) ?(?=[-+]?\d)/g, "$1..").trim();

// The first number in a text, as it is written there: 4.6 for "4.6% ± 0.1%".
const numberIn = (text) => Number(text.match(NUMBER)?.[0].replaceAll(",", ""));

// One spelling for 10,000, 10_000, 1e4 and 10000.0.
function canonical(value) {
  if (/^\d{1,3}([,_]\d{3})+$/.test(value)) return value.replace(/[,_]/g, "");
  return /^-?\d+(\.\d+|(\.\d+)?e[+-]?\d+)$/.test(value) ? String(Number(value)) : value;
}

// A word without the punctuation that follows it in a sentence. Its own brackets stay.
function unpunctuated(word) {
  const isStray = /[)\]]$/.test(word) && word.split(/[)\]]/).length > word.split(/[([]/).length;
  return isStray || /["'`.,;:]$/.test(word) ? unpunctuated(word.slice(0, -1)) : word;
}

// The value that a text starts with, and the rest. Only by being known can a value hold a space
// without quotes, as a strategy does in a finding.
function firstValue(text, known) {
  const quoted = text.match(QUOTED)?.[0];
  if (quoted) return [quoted.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"), text.slice(quoted.length)];
  const fits = (value) => text.startsWith(value) && END_OF_VALUE.test(text.slice(value.length));
  const [longest] = known.filter(fits).sort((a, b) => b.length - a.length);
  const written = longest ?? text.match(UNQUOTED)[0];
  return [longest ?? unpunctuated(written), text.slice(written.length)];
}

// The words and the pairs of a text. The game that leads a label or a command is a pair too.
function parse(text, valuesOf) {
  const words = [], pairs = [], comparisons = [];
  const [game, keys] = firstValue(text.replace(COMMAND, ""), valuesOf(GAME));
  const isLabel = valuesOf(GAME).includes(game) && PAIR.test(keys.trim());
  if (isLabel || COMMAND.test(text)) pairs.push([GAME, game]), (text = keys);
  while ((text = text.replace(/^(?:[\s()[\]`,;:]|["'.](?=[\s)]|$))+/, ""))) {
    const comparison = text.match(COMPARISON);
    if (comparison && valuesOf(comparison[1]).length) {
      comparisons.push(comparison.slice(1));
      text = text.slice(comparison[0].length);
      continue;
    }
    const [start, name] = text.match(PAIR) ?? [""];
    const [value, rest] = firstValue(text.slice(start.length), name ? valuesOf(name) : []);
    if (value) name ? pairs.push([name, value]) : words.push(value);
    text = rest;
  }
  return { pairs, comparisons, words: words.filter((word) => !pairs.length || !BETWEEN_PAIRS.includes(word)) };
}

function holdsWord(cell, word) {
  if (!LONG_NUMBER.test(word) && cell.includes(word)) return true;
  return /^\d/.test(word) && cell.split(" ").map(canonical).includes(canonical(word));
}

// Such as bank_at=500 in steady(bank_at=500).
function holdsPair(cell, pair) {
  return cell.split(pair).some((part, at, parts) =>
    at > 0 && /(^|[\s(,])$/.test(parts[at - 1]) && /^($|[\s),'])/.test(part));
}

// The parameters of a label or a command, as they are written there.
const parametersIn = (text) =>
  text.replace(COMMAND, "").replace(/ (seed|trials)=\S+/g, "").replace(/^.*?(?= [^\s=]+=|$)/, "");

// A column has a name, and `values`: one for each row, or one for all.
// The result gives, for a text, the set of its rows' numbers.
function finder(shown, hidden) {
  const prepared = ({ name, values }) => {
    const texts = values.map(tidy);
    return { name: tidy(name).replaceAll(" ", "_"), texts, at: (row) => texts[row] ?? texts[0] };
  };
  const columns = [...shown, ...hidden].map(prepared), rows = [...shown[0].values.keys()];
  const searched = columns.slice(0, shown.length).filter(({ name }) => name !== "command");
  const shared = columns.filter(({ texts }) => texts.length === 1).map(({ at }) => canonical(at(0)));
  const labels = columns.findLast(({ name }) => name === "experiment");
  const named = (name) => columns.filter((column) => column.name === name);
  const valuesOf = (name) => [...new Set(named(name).flatMap(({ texts }) => texts))].filter(Boolean);

  // A word is looked for in the cells, and only failing that in what all the rows share.
  function hasWord(word) {
    const test = (row) => searched.some(({ at }) => holdsWord(at(row), word));
    return shared.includes(canonical(word)) && !rows.some(test) ? () => true : test;
  }

  // A value must match as a whole. Several for one name are alternatives.
  function hasValue(name, values) {
    const wanted = values.map(canonical);
    const ranges = values.flatMap((value) => (RANGE.test(value) ? [value.split("..").map(numberIn)] : []));
    const fits = (cell) =>
      wanted.includes(canonical(cell)) || ranges.some(([low, high]) => low <= numberIn(cell) && numberIn(cell) <= high);
    // A label has a strategy by its rule, where a table has the user's name for it.
    const inLabel = (row) => values.some((v) => `${labels?.at(row).replaceAll("'", "")} `.includes(` ${name}=${v} `));
    if (named(name).length) return (row) => named(name).some(({ at }) => fits(at(row))) || inLabel(row);
    return (row) => columns.some(({ at }) => values.some((v) => holdsPair(at(row), `${name}=${v}`)));
  }

  return (typed) => {
    // A heading with spaces can be typed as it is shown.
    const joined = (text, { name }) => text.replaceAll(tidy(name), tidy(name).replaceAll(" ", "_"));
    const text = shown.reduce(joined, tidy(typed));
    const { words, pairs, comparisons } = parse(text, valuesOf), values = new Map();
    for (const [name, value] of pairs) values.set(name, [...(values.get(name) ?? []), value]);
    const tests = [...words.map(hasWord), ...[...values].map((pair) => hasValue(...pair))];
    for (const [name, sign, limit] of comparisons) {
      tests.push((row) => named(name).some(({ at }) => COMPARE[sign](numberIn(at(row)), numberIn(limit))));
    }
    const found = rows.filter((row) => tests.every((test) => test(row)));
    // A label leaves out defaults, so the rows of longer labels have all its pairs as well.
    // With a seed or trials and no command, the text is instead what a section's rows share.
    const isWhole = COMMAND.test(text) || (values.has(GAME) && !values.has("seed") && !values.has("trials"));
    const same = isWhole && labels ? found.filter((row) => parametersIn(labels.at(row)) === parametersIn(text)) : [];
    return new Set(same.length ? same : found);
  };
}
