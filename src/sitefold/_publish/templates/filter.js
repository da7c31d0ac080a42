const box = document.querySelector(".filter");
const input = box.querySelector("input");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Shows the entries that have every word, with those above them. Returns how many pages match.
function filter(list, words) {
  let total = 0;
  for (const item of list.children) {
    const [label, children] = item.children;
    const text = fold(label.textContent);
    const missing = words.filter((word) => !text.includes(word));
    // Words that a section's title has count for the pages under it.
    const title = fold((label.querySelector("a") ?? label).textContent);
    const below = children ? filter(children, words.filter((word) => !title.includes(word))) : 0;
    const found = below + (missing.length === 0 && label.querySelector("a") ? 1 : 0);
    item.hidden = found === 0;
    total += found;
  }
  return total;
}

input.addEventListener("input", () => {
  const words = fold(input.value).split(/\s+/).filter(Boolean);
  const found = filter(document.querySelector(".outline"), words);
  box.querySelector("output").value = words.length ? `${found} found` : "";
});
box.hidden = false;
