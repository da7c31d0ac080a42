// A host shows this page at any depth. If the mirror is not where its links say, it is above here.
const sheet = document.querySelector("link[rel=stylesheet]");
const assumed = sheet.getAttribute("href").replace(/[^/]*$/, "");
const folders = location.pathname.split("/").slice(1, -1);
const roots = folders.map((_, depth) => `${location.origin}/${folders.slice(0, depth + 1).join("/")}/`);
(async () => {
  for (const root of location.host ? [assumed, ...roots] : ["./"]) {
    if (location.host && !(await fetch(`${root}mirror.css`, { method: "HEAD" })).ok) continue;
    for (const name of root === assumed ? [] : ["href", "src"]) {
      for (const node of document.querySelectorAll(`[${name}^="/"]`)) {
        node.setAttribute(name, root + node.getAttribute(name).slice(assumed.length));
      }
    }
    return;
  }
})();
