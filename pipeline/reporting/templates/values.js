// Reads the values of a filter as a sweep reads them, and tests the text of a cell against them.
class NotUnderstood extends Error {}

const ANY = "any"; // a formula that lacks a word holds for any value of it
const NUMBER = String.raw`[-+]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?`;
const SCALES = { k: 1e3, m: 1e6, million: 1e6, b: 1e9, bn: 1e9, g: 1e9, billion: 1e9, t: 1e12 };
const FLAGS = { yes: "true", on: "true", no: "false", off: "false" };
const RANGE = /^(.*?)\.\.([^:]*)(?::(.+))?$|^(.*?[\d%k])[-–]([^:]+)(?::(.+))?$/;
const COMPARE = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b };

// The first number in a text, as it is written there: 4.6 for "4.6% ± 0.1%".
const numberIn = (text) => Number(text.match(NUMBER)?.[0].replaceAll(",", ""));
const isNumber = (text) => new RegExp(`^(?:[≈≥<>] )?${NUMBER}%?(?: [±(].*|\\.\\..*| or more)?$`).test(text);
const isClose = (a, b) => Math.abs(a - b) <= 1e-12 * Math.abs(a);
const spelled = (text) => text.replace(/[\s_-]+/g, "_").replace(/_?([(),=])_?/g, "$1");

// A typed number, in the unit of its column, which may be of percentages.
function typedNumber(text, inPercent) {
  const plain = text.replace(/^d(?=\d)/, "").replace(/^10(\^|\*\*)/, "1e").replace(/(?<=\d)_(?=\d)/g, "");
  const [, digits, scale, below, percent] = plain.match(`^(${NUMBER})([a-z]*)(?:/(\\d+))?(%?)$`) ?? [];
  if (!digits || (scale && !Object.hasOwn(SCALES, scale))) throw new NotUnderstood(`“${text}” is not a number`);
  const value = (numberIn(digits) * (SCALES[scale] ?? 1)) / (below ?? 1);
  if (!inPercent) return percent ? value / 100 : value;
  if (percent || !value) return value;
  if (below) return 100 * value;
  if (Math.abs(value) > 1) return value;
  throw new NotUnderstood(`write ${value}% or ${Number((100 * value).toPrecision(12))}%`);
}

// A test of numbers, for one number or a range. A range may be open, and may have a step.
function numberTest(text, inPercent) {
  const found = text.match(RANGE), read = (part) => typedNumber(part, inPercent);
  if (!found) return isClose.bind(null, read(text));
  const [first, last, by] = found[1] === undefined ? found.slice(4) : found.slice(1);
  const low = first ? read(first) : -Infinity, high = last ? read(last) : Infinity, step = by && read(by);
  if (low > high) throw new NotUnderstood(`the range runs backwards; write ${last}..${first}`);
  if (by && !(first && step > 0)) throw new NotUnderstood("a range with a step is written as in 10..100:10");
  const isOnStep = (number) => !by || Math.abs((number - low) / step - Math.round((number - low) / step)) < 1e-9;
  return (number) => low <= number && number <= high && isOnStep(number);
}

// The items of a list. A comma inside brackets separates nothing.
function itemsOf(text) {
  const items = [""];
  let depth = 0;
  for (const letter of text) {
    depth += "([{".includes(letter) - ")]}".includes(letter);
    if (letter === "," && depth <= 0) items.push("");
    else items[items.length - 1] += letter;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

// A test of numbers, for a list of numbers and ranges. 6,100 is a list or one number; 10,000 is one.
function numbersTest(text, inPercent) {
  const list = text.replace(/^\[|\]$/g, "").replace(/(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)/g, (number) =>
    /,0/.test(number) ? number.replaceAll(",", "") : number);
  const items = [...itemsOf(list), ...(/^\d{1,3}(,\d{3})+$/.test(list) ? [list] : [])];
  const tests = items.map((item) => numberTest(item, inPercent));
  return (number) => tests.some((test) => test(number));
}

// The value of an argument in a cell, such as that of bank_at in steady(bank_at=500).
function argumentIn(cell, name) {
  return cell.match(new RegExp(`(?:^|[\\s(,])${name}=([^\\s(),']+)`, "u"))?.[1];
}

// A test of cells, for a name, a flag, a verdict, or a strategy whose numbers may be lists or ranges.
function nameTest(item) {
  const names = [item, Object.hasOwn(FLAGS, item) ? FLAGS[item] : item].map(spelled);
  const isSame = (cell) => names.includes(spelled(cell)) || names.includes(cell.split(": ")[0]);
  const family = item.match(/^([\p{L}_ -]+)(?:[_ ]([\d.][^\s()]*)|\(([\d.][^=]*)\))$/u);
  const call = item.match(/^([\p{L}\p{N}_]+)\((.*=.*)\)$/u);
  if (family) {
    const start = spelled(family[1]), fits = numbersTest(family[2] ?? family[3], false);
    const numberOf = (cell) => cell.slice(start.length).match(/^(?:_|\(\w+=)(-?[\d.]+)\)?$/)?.[1];
    return (cell) => isSame(cell) || (cell.startsWith(start) && fits(Number(numberOf(cell))));
  }
  if (!call) return isSame;
  const tests = call[2].split(/, ?(?=[\p{L}_][\p{L}\p{N}_]*=)/u).map((pair) => {
    const [, name, values] = pair.match(/^([\p{L}\p{N}_]+) ?= ?(.*)$/u) ?? [];
    if (!name) throw new NotUnderstood("an argument is written as in name=3");
    const fits = valueTest(values, [values.match(/^\[?[-+.\d]/) ? "0" : "name"]);
    return (cell) => fits(argumentIn(cell, name) ?? "");
  });
  return (cell) => isSame(cell) || (cell.startsWith(`${call[1]}(`) && tests.every((test) => test(cell)));
}

// How a column is compared, by its different texts.
function kindOf(known) {
  const numbers = known.filter(isNumber);
  const isList = known.some((cell) => /^\d+(,\d+)+$/.test(cell) && !isNumber(cell));
  const percents = numbers.filter((cell) => cell.includes("%")).length;
  return { isList, isNumeric: numbers.length > 0 && !isList, inPercent: percents > 0, isMixed: percents > 0 && percents < numbers.length };
}

// A test of a column's cells, from a test of numbers that `make` gives for percentages or for others.
function ofNumbers(make, known) {
  const { inPercent, isMixed } = kindOf(known), fits = make(inPercent && !isMixed);
  const unit = (cell) => (isMixed && cell.includes("%") ? 100 : 1);
  return (cell) => cell === ANY || (isNumber(cell) && fits(numberIn(cell) / unit(cell)));
}

// A test of a column's cells, for all that follows name= in a filter.
function valueTest(text, known) {
  const { isList, isNumeric } = kindOf(known), names = known.filter((cell) => !isNumber(cell) && cell !== ANY);
  if (text === ANY || names.includes(text) || (known.includes(text) && !known.includes(ANY) && !/^[-+\d,.]+$/.test(text))) {
    return (cell) => cell === text;
  }
  if (isList) return (cell) => cell === text.replace(/[\s[\]]/g, "");
  if (isNumeric && (!names.length || /^\[?[-+.\d]/.test(text))) {
    return ofNumbers((inPercent) => numbersTest(text, inPercent), known);
  }
  const tests = itemsOf(text.replace(/^\[(.*)\]$/, "$1")).map(nameTest);
  return (cell) => tests.some((test) => test(cell));
}

// A test of a column's cells, for a comparison such as >= 50%.
function comparisonTest(sign, limit, known) {
  if (!kindOf(known).isNumeric) throw new NotUnderstood("only numbers can be compared");
  const make = (inPercent) => {
    const bound = typedNumber(limit, inPercent);
    return (number) => COMPARE[sign](isClose(bound, number) ? bound : number, bound);
  };
  return ofNumbers(make, known);
}
