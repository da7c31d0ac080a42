const box = document.querySelector(".filter");
const [input, output] = box.children;
const [results, more, outline] = [".results", ".more", ".outline"].map((name) => document.querySelector(name));
const { root, version } = box.dataset;
const counts = box.dataset.files.split(",").map(Number);
const ROWS = 50;
// A group of more files than this is that of a very common word.
const FEW_FILES = 8;
const [HEADING, DEFINITION, PAGE] = [0, 6, 20];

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
  for (const [path, title, where, description, definitions, headings] of records) {
    if (!headings) {
      parts.set(path, title);
      continue;
    }
    const page = { path, title, where, description, context: fold(`${title} ${where}`) };
    entries.push({ page, kind: PAGE, label: title, key: fold(title), rest: fold(description), anchor: "" });
    for (const [kind, names] of [[DEFINITION, definitions], [HEADING, headings]]) {
      for (const [label, anchor] of names) entries.push({ page, kind, label, key: fold(label), rest: "", anchor });
    }
  }
  return { entries, parts };
}

// Gives a function that says how well an entry answers the query, and 0 if it does not.
function scorer(words) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const [start, end] = ["(?<![\\p{L}\\p{N}])", "(?![\\p{L}\\p{N}_])"];
  const numbering = "^(?:(?:\\p{L}+ )?[\\p{L}\\d]{0,4}[\\d.]*[\\d.] )?";
  const phrase = literal(words.join(" "));
  const whole = "(?: ?\\(.*| [—–-] .*)?$";
  const grades = [
    [100, numbering + phrase + whole],
    [85, `[.:#/]${phrase}${whole}`],
    [60, numbering + phrase + end],
    [50, start + phrase + end],
    [40, numbering + phrase],
    [30, `^${words.map((word) => `(?=.*${start}${literal(word)})`).join("")}`],
  ].map(([points, pattern]) => [points, new RegExp(pattern, "u")]);
  return ({ page, kind, key, rest }) => {
    const missing = words.filter((word) => !key.includes(word));
    if (!missing.length) return kind + (grades.find(([, pattern]) => pattern.test(key))?.[0] ?? 15);
    if (kind !== PAGE && missing.length === words.length) return 0;
    if (missing.every((word) => page.context.includes(word))) return missing.length < words.length ? 10 + kind / 2 : 4;
    return missing.every((word) => page.context.includes(word) || rest.includes(word)) ? 2 : 0;
  };
}

async function find(words) {
  const score = scorer(words);
  const wanted = counts.length > 1 ? new Set(wordStarts(words.join(" ")).map(groupOf)) : [0];
  const found = new Map();
  for (const group of [...wanted].sort((one, other) => counts[one] - counts[other])) {
    if (found.size && counts[group] > FEW_FILES) break;
    for (const entry of (await load(group)).entries) {
      const points = score(entry);
      if (points) found.set(`${entry.page.path}#${entry.anchor}`, { entry, points });
    }
  }
  const shorter = (one, other) => (one.points > 4 ? one.entry.key.length - other.entry.key.length : 0);
  return [...found.values()].sort((one, other) => other.points - one.points || shorter(one, other));
}

function highlighted(tag, text, words) {
  const letters = [...text];
  const folded = letters.map(fold);
  const owners = folded.flatMap((each, index) => Array(each.length).fill(index));
  const key = folded.join("");
  const marked = new Set();
  for (const word of words) {
    for (let at = key.indexOf(word); at >= 0; at = key.indexOf(word, at + word.length)) {
      owners.slice(at, at + word.length).forEach((index) => marked.add(index));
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

function row({ page, kind, label, anchor }, words) {
  const link = highlighted("a", label, words);
  link.href = root + page.path + (anchor && `#${encodeURIComponent(anchor)}`);
  link.classList.toggle("name", kind === DEFINITION);
  const note = kind === PAGE ? [page.where, page.description].filter(Boolean).join(" · ") : page.title;
  const item = Object.assign(document.createElement("li"), { dir: "auto" });
  item.append(link, " ", highlighted("small", note, words));
  return item;
}

function verdict(found, words) {
  if (!found) return "Cannot load the index";
  const isTooShort = counts.length > 1 && !found.length && words.every((word) => word.length < 3);
  return isTooShort ? "Type more" : `${found.length.toLocaleString("en")} found`;
}

async function show(rows = ROWS) {
  const query = input.value;
  const words = fold(query).split(/\s+/).filter(Boolean);
  if (words.length) output.value = "Searching…";
  const found = words.length ? await find(words).catch(() => null) : [];
  if (query !== input.value) return;
  output.value = words.length ? verdict(found, words) : "";
  results.replaceChildren(...(found ?? []).slice(0, rows).map(({ entry }) => row(entry, words)));
  outline.hidden = Boolean(found && words.length);
  results.hidden = !outline.hidden;
  more.hidden = !(found?.length > rows);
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
