// Finds the rows that a text asks for: words, name=value pairs, ranges, a label, or a command.
const GAME = ""; // the name of the column of games
const COMMAND = /^pipeline simulate /;
const PAIR = /^([\p{L}\p{N}_-]+) ?(==?|!=|[<>]=?) ?/u;
const END_OF_VALUE = /^(?:[)\]"'`.;:][)\]"'`.,;:]*(?:\s|$)|\s|,?$|[,;] ?[\p{L}_][\p{L}\p{N}_-]* ?[=<>])/u;
const QUOTED = /^(?:'[^']*'|"[^"]*")+(?![\p{L}\p{N}])/u;
const NEXT_PAIR = /^[,;] ?[\p{L}_][\p{L}\p{N}_-]* ?[=<>!]/u;
const NEXT_NUMBER = /^ (?:or |and )?([-+]?\d[\d.]*%?)(?: |$)/;
const LONG_NUMBER = /^(?:\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?e\+?\d+)$/;
const BETWEEN_PAIRS = ["against", "and", "at", "for", "given", "with"];

const tidy = (text) => text.toLowerCase().replace(/\s+/g, " ").replaceAll(" ,", ",").replace(/(\d%?) ?(?:\.\.| to ) ?(?=[-+]?\d)/g, "$1..").trim();

// One spelling for 10,000, 10_000, 1e4 and 10000.0.
function canonical(value) {
  if (/^\d{1,3}([,_]\d{3})+$/.test(value)) return value.replace(/[,_]/g, "");
  return /^-?\d+(\.\d+|(\.\d+)?e[+-]?\d+)$/.test(value) ? String(Number(value)) : value;
}

// A word without the punctuation that follows it in a sentence. Its own brackets stay.
function unpunctuated(word) {
  const isStray = /[)\]]$/.test(word) && word.split(/[)\]]/).length > word.split(/[([]/).length;
  return isStray || /["'`,;:]$|(?<!\.)\.$/.test(word) ? unpunctuated(word.slice(0, -1)) : word;
}

// A value runs to a space or the next pair, but not to one inside brackets or after a list's comma.
function unquoted(text, mayBeList) {
  let depth = 0, end = 0;
  for (; end < text.length; end++) {
    const goesOn = depth > 0 || (mayBeList && text[end - 1] === ",");
    if (!goesOn && (text[end] === " " || NEXT_PAIR.test(text.slice(end)))) break;
    depth += "([{".includes(text[end]) - ")]}".includes(text[end]);
  }
  return text.slice(0, end);
}

// The value that a text starts with, and the rest. Only by being known can a value hold a space
// without quotes, as a strategy does in a finding.
function firstValue(text, known, mayBeList) {
  const quoted = text.match(QUOTED)?.[0];
  if (quoted) return [quoted.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"), text.slice(quoted.length)];
  const fits = (value) => text.startsWith(value) && END_OF_VALUE.test(text.slice(value.length));
  const [longest] = known.filter(fits).sort((a, b) => b.length - a.length);
  const word = unquoted(text, mayBeList), isKnown = longest?.length >= unpunctuated(word).length;
  return isKnown ? [longest, text.slice(longest.length)] : [unpunctuated(word), text.slice(word.length)];
}

// The words and the pairs of a text. The game that leads a label or a command is a pair too.
function parse(text, valuesOf) {
  const words = [], pairs = [];
  const [game, keys] = firstValue(text.replace(COMMAND, ""), valuesOf(GAME));
  const isLabel = valuesOf(GAME).includes(game) && PAIR.test(keys.trim());
  if (isLabel || COMMAND.test(text)) pairs.push([GAME, "=", game]), (text = keys);
  while ((text = text.replace(/^(?:[\s()[\]`,;:]|["'.](?=[\s)]|$))+/, ""))) {
    const [start, name, sign] = text.match(PAIR) ?? [""];
    const [value, rest] = firstValue(text.slice(start.length), name ? valuesOf(name) : [], Boolean(name));
    const [, next] = (name && /\d%?$/.test(value) && rest.match(NEXT_NUMBER)) || [];
    if (next) throw new NotUnderstood(`a list has commas, as in ${name}=${value},${next}`);
    if (value) name ? pairs.push([name, sign.replace("==", "="), value]) : words.push(value);
    text = rest;
  }
  return { pairs, words: words.filter((word) => !pairs.length || !BETWEEN_PAIRS.includes(word)) };
}

function holdsWord(cell, word) {
  if (word === "consistent") return /\bconsistent/.test(cell);
  if (!LONG_NUMBER.test(word) && cell.includes(word)) return true;
  return /^\d/.test(word) && cell.split(" ").map(canonical).includes(canonical(word));
}

// The parameters of a label or a command, as they are written there.
const parametersIn = (text) =>
  text.replace(COMMAND, "").replace(/ (seed|trials)=\S+/g, "").replace(/^.*?(?= [^\s=]+=|$)/, "");

// A column has a name, and `values`: one for each row, or one for all.
// The result gives, for a text, the set of the `wanted` rows' numbers, or else its `problem`.
function finder(shown, hidden) {
  const prepared = ({ name, values }) => {
    const texts = values.map(tidy);
    return { name: tidy(name).replaceAll(" ", "_"), texts, at: (row) => texts[row] ?? texts[0] };
  };
  const columns = [...shown, ...hidden].map(prepared), rows = [...shown[0].values.keys()];
  const searched = columns.slice(0, shown.length).filter(({ name }) => name !== "command");
  const shared = columns.filter(({ texts }) => texts.length === 1).map(({ at }) => canonical(at(0)));
  const labels = columns.findLast(({ name }) => name === "experiment");
  const distinct = (some) => [...new Set(some.flatMap(({ texts }) => texts))].filter(Boolean);
  const valuesOf = (name) => distinct(named(name));

  // The columns of a name. A measure needs no "chance of" or "mean", and an argument is a column too.
  function named(name) {
    const plain = name.replaceAll("-", "_");
    for (const heading of [name, plain, `chance_of_${plain}`, `mean_${plain}`]) {
      const found = columns.filter((column) => column.name === heading);
      if (found.length || name === GAME) return found;
    }
    const inCells = columns.filter((column) => column !== labels && column.name !== "command");
    const of = ({ texts }) => prepared({ name, values: texts.map((cell) => argumentIn(cell, plain) ?? "") });
    return inCells.map(of).filter(({ texts }) => texts.some(Boolean));
  }

  // A word is looked for in the cells, and only failing that in what all the rows share.
  function hasWord(word) {
    if (/[=<>]|\d\.\./.test(word) && !searched.some(({ texts }) => texts.some((cell) => cell.includes(word)))) {
      return hasStrategy(word);
    }
    const test = (row) => searched.some(({ at }) => holdsWord(at(row), word));
    return shared.includes(canonical(word)) && !rows.some(test) ? () => true : test;
  }

  // Such as hold_at_10..15, without the name of a seat.
  function hasStrategy(word) {
    if (!/^\p{L}[\p{L}_]*(_\d|\()/u.test(word)) throw new NotUnderstood(`“${word}” needs a column, as in name=3..9`);
    const fits = nameTest(word);
    return (row) => searched.some(({ at }) => fits(at(row)));
  }

  // A value must match as a whole.
  function hasValue(name, sign, value) {
    if (name === "players" && !named(name).length && named("player1").length) {
      const seats = columns.filter((column) => /^player\d$/.test(column.name));
      const tests = seats.map((seat) => [seat, hasValue(seat.name, sign, value)]);
      return (row) => tests.every(([seat, test]) => !seat.at(row) || test(row));
    }
    const found = named(name), known = distinct(found);
    if (!found.length) throw new NotUnderstood(`this table has no column “${name}”`);
    if (name === GAME) return (row) => found.some(({ at }) => at(row) === value);
    const fits = sign in COMPARE ? comparisonTest(sign, value, known) : valueTest(value, known);
    // A label has a strategy by its rule, where a table has the user's name for it.
    const inLabel = (row) => `${labels?.at(row).replaceAll("'", "")} `.includes(` ${name}=${value} `);
    const test = (row) => found.some(({ at }) => fits(at(row))) || (!(sign in COMPARE) && inLabel(row));
    return sign === "!=" ? (row) => !test(row) : test;
  }

  function rowsFor(typed) {
    // A heading with spaces can be typed as it is shown.
    const headings = shown.map(({ name }) => tidy(name)).sort((a, b) => b.length - a.length);
    const text = headings.reduce((so, name) => so.replaceAll(name, name.replaceAll(" ", "_")), tidy(typed));
    const { words, pairs } = parse(text, valuesOf), values = new Map(), tests = words.map(hasWord);
    for (const [name, sign, value] of pairs) {
      const test = hasValue(name, sign, value);
      if (sign === "=") values.set(name, [...(values.get(name) ?? []), test]);
      else tests.push(test);
    }
    // Several values for one name are alternatives.
    for (const some of values.values()) tests.push((row) => some.some((test) => test(row)));
    const found = rows.filter((row) => tests.every((test) => test(row)));
    // A label leaves out defaults, so the rows of longer labels have all its pairs as well.
    // With a seed or trials and no command, the text is instead what a section's rows share.
    const isWhole = COMMAND.test(text) || (values.has(GAME) && !values.has("seed") && !values.has("trials"));
    const same = isWhole && labels ? found.filter((row) => parametersIn(labels.at(row)) === parametersIn(text)) : [];
    return new Set(same.length ? same : found);
  }

  return (typed) => {
    try {
      return { wanted: rowsFor(typed) };
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      return { wanted: new Set(), problem: `Not understood: ${error.message}.` };
    }
  };
}
