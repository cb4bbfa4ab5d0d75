// Seeded changes to a file's bytes, lines, numbers, words and JSON structure.

const NUMBERS = [
  ..."0 -0 -1 0.5 1e308 -1e308 1.7e308 1e999 5e-324 1e-320 NaN inf 1,5 1.2.3 0x10 4294967296 9007199254740993".split(
    " ",
  ),
  ...["", "99999999", "9".repeat(308), "9".repeat(400)],
];
const WORDS = [
  ...`__proto__ constructor toString length name null true time GiB h ns / = " ' \` \\ | , ; : * & ( [ { } # -`.split(
    " ",
  ),
  ...["", " ", "\t", "\r", "\n", "\0", "\u001b[", "\u2028", "\ufeff", "e\u0301", "😀"],
];
const VALUES = [null, true, "", " ", "x", [], {}, [[]], [null], [{}], [1.7e308, 1.7e308], { toString: 0 }];
/** Long enough for a quadratic scan to count as a hang. */
const LONG = 100_000;

/** Mulberry32. */
export function randomFrom(seed) {
  let state = seed;
  const below = (count) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * count);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const spliced = (text, at, length, added) => text.slice(0, at) + added + text.slice(at + length);
const asBytes = (text) => Buffer.from(text).toString("latin1");

function replaceOne(text, pattern, random, replacement) {
  const match = random.pick([...text.slice(0, LONG).matchAll(pattern)]);
  return match ? spliced(text, match.index, match[0].length, replacement(match[0])) : text;
}

function changeBytes(text, { below, pick }) {
  const at = below(text.length);
  return pick([
    () => spliced(text, at, 1, String.fromCharCode(below(256))),
    () => spliced(text, at, 4, pick(["\0\0\0\0", "\xff\xff\xff\xff", "\xff\xff\xff\x7f"])),
    () => spliced(text, at, 1 + below(20), ""),
    () => spliced(text, at, 0, asBytes(pick(WORDS))),
    () => text.slice(0, at),
  ])();
}

function changeLines(text, { below, pick }) {
  const lines = text.split("\n");
  const [at, other] = [below(lines.length), pick(lines)];
  pick([() => lines.splice(at, 1), () => lines.splice(at, 0, other), () => lines.splice(at, 1, other)])();
  return lines.join("\n");
}

function changeNumber(text, random) {
  const number = random.pick(NUMBERS);
  const pattern = /\d+(?:\.\d+)?(?:e[-+]?\d+)?/g;
  return random.below(8) === 0 ? text.replace(/\b\d+\.\d+/g, number) : replaceOne(text, pattern, random, () => number);
}

function changeWord(text, random) {
  const word = random.pick(random.below(2) === 0 ? WORDS : (text.match(/\w{1,40}/g) ?? WORDS));
  return replaceOne(text, /[a-z_]+/gi, random, () => asBytes(word));
}

/** A long run of one thing, which is what makes a regular expression backtrack. */
function stretch(text, random) {
  if (text.length > LONG || random.below(4) > 0) return changeBytes(text, random);
  const at = random.below(text.length);
  const piece = random.pick([
    text.slice(at, at + 1 + random.below(4)) || " ",
    " ",
    "1",
    asBytes(random.pick(WORDS)) || "a",
  ]);
  return spliced(text, at, 0, piece.repeat(LONG / piece.length) + random.pick(["", "!"]));
}

function changeJson(text, random) {
  const start = Math.max(text.search(/[[{]/), 0);
  const places = [];
  let document;
  try {
    document = JSON.parse(text.slice(start), function (key, value) {
      places.push([this, key]);
      return value;
    });
  } catch {
    return changeLines(text, random);
  }
  const [[parent, key], [otherParent, otherKey]] = [random.pick(places), random.pick(places)];
  const set = (name, value) => Object.defineProperty(parent, name, { value: structuredClone(value), enumerable: true });
  const list = Array.isArray(parent);
  random.pick([
    () => set(key, random.pick(VALUES)),
    () => set(key, Number(random.pick(NUMBERS))),
    () => set(key, otherParent[otherKey]),
    () => set(key, [parent[key]]),
    () => (list ? parent.splice(Number(key), 1) : delete parent[key]),
    () => set(list ? parent.length : random.pick([otherKey, random.pick(WORDS)]), parent[key]),
  ])();
  return text.slice(0, start) + JSON.stringify(document, null, random.below(2));
}

const CHANGES = [changeBytes, changeLines, changeNumber, changeNumber, changeWord, stretch, changeJson, changeJson];

/** One to three changes. Latin-1 keeps every byte as it is. */
export function mutate(bytes, random) {
  let text = Buffer.from(bytes).toString("latin1");
  for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) text = random.pick(CHANGES)(text, random);
  return Buffer.from(text, "latin1");
}
