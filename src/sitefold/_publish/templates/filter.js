const box = document.querySelector(".filter");
const [input, output] = box.children;
const [results, more, outline] = [".results", ".more", ".outline"].map((name) => document.querySelector(name));
const { root, version } = box.dataset;
const counts = box.dataset.files.split(",").map(Number);
const ROWS = 50;
// A group of more files than this is that of a very common word.
const FEW_FILES = 8;
const [TERM, HEADING, DEFINITION, PAGE] = [-1, 0, 6, 20];
const SMALL_WORDS = new Set(box.dataset.smallWords.split(" "));
// From these points up, the query is an entry's whole name.
const NAMED = 84;
const PATIENCE_MS = 1500;

// These three match filter_data.py.
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordStarts = (text) => text.replace(/[\u3040-\u9fff]/g, " $& ").match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]{1,3}/gu) ?? [];
const groupOf = (text) => [...text].reduce((group, each) => (group * 31 + each.codePointAt()) % counts.length, 0);

const files = counts.map(() => []);
const groups = new Map();
window.filterData = (group, number, records) => (files[group][number] = records);

function load(group) {
  const file = (_, number) => new Promise((onload, onerror) => {
    const src = `${root}_contents/${group}-${number}.js?${version}`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  if (!groups.has(group)) {
    const loaded = Promise.all(Array.from({ length: counts[group] }, file));
    groups.set(group, loaded.then(() => unpack(files[group].flat())));
    groups.get(group).catch(() => groups.delete(group));
  }
  return groups.get(group);
}

function unpack(records) {
  const entries = [];
  const parts = new Map();
  for (const [path, title, where, description, definitions, headings, terms] of records) {
    if (!headings) {
      parts.set(path, title);
      continue;
    }
    const page = { title, where, context: fold(`${title} ${where}`) };
    const add = (kind, label, href, note, rest = "", inside = "") => entries.push({ page, kind, label, href, note, key: fold(label), rest, inside });
    const inside = [...headings, ...definitions].map(([label]) => label).join(" ");
    add(PAGE, title, path, [where, description].filter(Boolean).join(" · "), fold(description), fold(inside));
    for (const [kind, names] of [[DEFINITION, definitions], [HEADING, headings]]) {
      for (const [label, anchor] of names) add(kind, label, `${path}#${encodeURIComponent(anchor)}`, title);
    }
    for (const [label, href] of terms) add(TERM, label, href, decodeURI(href.split("#")[0]));
  }
  return { entries, parts };
}

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const [START, END] = ["(?<![\\p{L}\\p{N}])", "(?![\\p{L}\\p{N}])"];
const ENDING = "(?:e|y|i?e?s|i?ed|.?ings?|.?ers?|.?ed|ly|ions?|ations?)";

// What is asked for: the phrase without a call's arguments, and its telling words without their endings.
function parse(query) {
  const phrase = fold(query).trim().replace(/\s+/g, " ").replace(/(?<=[\p{L}\p{N}_])\([^()]*\)?|(?<=\p{L})\?$/gu, "");
  const all = phrase.replace(/(?<=\p{L})['’]\p{L}*/gu, "").match(/[\u3040-\u9fff]+|(?:(?![\u3040-\u9fff])[\p{L}\p{N}])+/gu) ?? [phrase];
  const telling = all.filter((word) => !SMALL_WORDS.has(word));
  const stem = (word) => word.replace(/(?<=^[a-z]{3,})(?:ies|ing|ed|es|(?<!s)s|e|y)$/, "").replace(/(?<=...)([b-df-hj-km-rt-y])(?<=\1\1)$/, "");
  return { phrase, words: [...new Set((telling.length ? telling : all).map(stem))] };
}

// Gives a function that says how well a text has the word: whole, as a start, or inside another.
function matcher(word) {
  const [whole, start] = [`${ENDING}?${END}`, ""].map((rest) => new RegExp(START + literal(word) + rest, "u"));
  const inside = /^[a-z\d]{1,3}$/.test(word) ? 0.2 : /^[a-z\d]/.test(word) ? 0.5 : 1;
  return (text) => (!text.includes(word) ? 0 : whole.test(text) ? 1 : start.test(text) ? 0.65 : inside);
}

// Gives a function that says how nearly a name is the phrase.
function grader(phrase) {
  const numbering = "^(?:(?:\\p{L}+ )?[\\p{L}\\d]{0,4}[\\d.]*[\\d.] )?";
  const whole = "(?: ?\\(.*| [—–-] .*)?$";
  const grades = [
    [100, numbering + literal(phrase) + whole],
    [85, `[.:#/]${literal(phrase)}${whole}`],
    [45, numbering + literal(phrase) + END],
    [35, START + literal(phrase) + END],
    [25, numbering + literal(phrase)],
  ].map(([points, pattern]) => [points, new RegExp(pattern, "u")]);
  return (key) => (key.includes(phrase) ? (grades.find(([, pattern]) => pattern.test(key))?.[0] ?? 0) : 0);
}

// Rare words count for most, and a word in an entry's own name for more than one around it.
function rank(entries, { phrase, words }) {
  const [grade, matchers] = [grader(phrase), words.map(matcher)];
  const candidates = entries.filter(({ kind, key }) => kind === PAGE || words.some((word) => key.includes(word)));
  const matches = candidates.map((entry) => {
    const own = matchers.map((match) => match(entry.key));
    const around = entry.kind === TERM ? "" : entry.page.context;
    return { entry, own, fits: matchers.map((match, n) => Math.max(own[n], 0.7 * match(around), 0.65 * match(entry.rest), 0.3 * match(entry.inside))) };
  });
  const weights = words.map((_, n) => Math.log(2 + entries.length / (3 + matches.filter(({ fits }) => fits[n] > 0.5).length)));
  const total = weights.reduce((sum, weight) => sum + weight);
  const share = (fits) => fits.reduce((sum, fit, n) => sum + fit * weights[n], 0) / total;
  // In "with statement", only the phrase can show that the small word matters.
  const literalness = phrase.split(" ").length > words.length ? 1 / 2 : 1 / 6;
  const found = matches.map(({ entry, own, fits }) => {
    const [fit, named] = [share(fits), grade(entry.key)];
    const brevity = own.filter(Boolean).length / (words.length + entry.key.split(/[ ._]+/).length);
    const points = named >= NAMED ? named + entry.kind : fit * (40 + entry.kind / 2) + 6 * brevity + named * literalness;
    return { entry, fit, points };
  });
  const best = found.reduce((most, { fit }) => Math.max(most, fit), 0);
  return found.filter(({ fit }) => fit > 0.6 * best || (words.length === 1 && fit))
    .sort((one, other) => other.points - one.points || one.entry.key.length - other.entry.key.length);
}

async function find(query) {
  const wanted = counts.length > 1 ? new Set(wordStarts(query.words.join(" ")).map(groupOf)) : [0];
  let [entries, found] = [[], []];
  for (const group of [...wanted].sort((one, other) => counts[one] - counts[other])) {
    if (found.length && counts[group] > FEW_FILES) break;
    entries = entries.concat((await load(group)).entries);
    found = rank(entries, query);
  }
  return found;
}

// `sitefold serve` answers this from its search of the whole text. Other hosts send the file, which says null.
let isServed = Boolean(location.host);
async function searchText(query) {
  if (!isServed) return [];
  const hits = await fetch(`${root}_contents/search.json?q=${encodeURIComponent(query)}`).then((reply) => reply.json()).catch(() => []);
  isServed = hits !== null;
  return hits ?? [];
}

function merged(found, hits) {
  const [named, others] = [true, false].map((is) => found.filter(({ points }) => points >= NAMED === is).map(({ entry }) => entry));
  const seen = new Set();
  return [...named, ...hits, ...others].filter(({ href }) => !seen.has(href) && seen.add(href));
}

function highlighted(tag, text, words) {
  const letters = [...text];
  const folded = letters.map(fold);
  const owners = folded.flatMap((each, index) => Array(each.length).fill(index));
  const key = folded.join("");
  const marked = new Set();
  for (const word of words) {
    for (const { 0: text, index: at } of key.matchAll(new RegExp(`${literal(word)}(?:${ENDING}${END})?`, "gu"))) {
      owners.slice(at, at + text.length).forEach((index) => marked.add(index));
    }
  }
  const node = document.createElement(tag);
  letters.forEach((letter, index) => {
    if (marked.has(index) && !marked.has(index - 1)) node.append(document.createElement("mark"));
    (marked.has(index) ? node.lastChild : node).append(letter);
  });
  node.normalize();
  return node;
}

function row({ kind, label, href, note }, words) {
  const link = highlighted("a", label, words);
  link.href = root + href;
  link.classList.toggle("name", kind === DEFINITION);
  const item = Object.assign(document.createElement("li"), { dir: "auto" });
  item.append(link, " ", highlighted("small", note, words));
  return item;
}

function verdict(found, words) {
  if (!found) return "Cannot load the index";
  const isTooShort = counts.length > 1 && !found.length && words.every((word) => word.length < 3);
  return isTooShort ? "Type more" : `${found.length.toLocaleString("en")} found`;
}

function draw(found, words, rows) {
  output.value = words.length ? verdict(found, words) : "";
  results.replaceChildren(...(found ?? []).slice(0, rows).map((entry) => row(entry, words)));
  outline.hidden = Boolean(found?.length);
  results.hidden = !outline.hidden;
  more.hidden = !(found?.length > rows);
}

async function show(rows = ROWS) {
  const typed = input.value;
  const query = parse(typed);
  if (!query.phrase) return draw([], [], rows);
  output.value = "Searching…";
  const searching = searchText(typed);
  const found = await find(query).catch(() => null);
  const drawWith = (hits) => typed === input.value && draw(found && merged(found, hits), query.words, rows);
  // A server's first search has to build its index.
  const timer = found?.length && setTimeout(drawWith, PATIENCE_MS, []);
  drawWith(await searching);
  clearTimeout(timer);
}

// The address holds the query, and the history the place in its results, for Back to find.
function remember(state) {
  history.replaceState(state, "", location.pathname + (input.value && `?q=${encodeURIComponent(input.value)}`));
}

let shown;
input.addEventListener("input", () => {
  shown = show().then(() => scrollBy(0, Math.min(0, results.getBoundingClientRect().top - box.offsetHeight) * !results.hidden));
  remember(null);
});
input.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  await shown;
  results.querySelector("a")?.click();
});
results.addEventListener("click", () => remember({ rows: results.children.length, top: scrollY }));
more.addEventListener("click", () => show(results.children.length + 4 * ROWS));
box.hidden = false;

const anchor = decodeURIComponent(location.hash.slice(1));
if ((input.value = new URLSearchParams(location.search).get("q") ?? "")) {
  shown = show(history.state?.rows).then(() => scrollTo(0, history.state?.top ?? 0));
} else if (anchor && counts.length > 1 && !document.getElementById(anchor)) {
  load(groupOf(anchor)).then(({ parts }) => {
    if (parts.has(anchor)) location.replace(`${root}_contents/${parts.get(anchor)}.html${location.hash}`);
  });
}
