// Opens menus, accordions and tabs whose content is not there until they are clicked.
// It yields {label} to ask whether it may click, and {} to have the caller wait for the page.

const MENUS = "nav, aside, [role=navigation], [role=tree], [class*=sidebar i]";
const NO_TOGGLES =
  "form *, dialog *, input, select, [disabled], [aria-disabled=true], [role=combobox], [role=switch]," +
  "[aria-pressed], [aria-haspopup]:not([aria-haspopup=false]), [data-confirm], [data-method]";

const tried = new WeakSet();
const unopened = new Set();
// A menu may close one branch as it opens the next.
const linksSeen = new Map();

const labelOf = (control) =>
  (textOf(control) || control.getAttribute("aria-label") || textOf(control.parentElement)).slice(
    0,
    80,
  );
const controlled = (control) => document.getElementById(control.getAttribute("aria-controls"));
const isLink = (control) =>
  /^(?!#(?![!/].)|javascript:)./.test(control.closest("a")?.getAttribute("href") ?? "");
const mayBeClicked = (control) => !control.matches(NO_TOGGLES) && !isLink(control);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// False if it was not clicked, or nothing came of it.
async function* click(control, hasChanged) {
  if (!(yield { label: labelOf(control) })) return false;
  // Some libraries act on the press, and some on the click.
  for (const type of ["mousedown", "mouseup", "click"]) {
    control.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, view: window }));
  }
  for (let wait = 10; wait < 400; wait *= 2) {
    await pause(wait);
    yield {};
    if (hasChanged()) break;
  }
  for (const link of document.querySelectorAll("a[href]")) {
    if (!linksSeen.has(link.href)) linksSeen.set(link.href, inert.importNode(link, true));
  }
  return hasChanged();
}

async function* unfold(root) {
  const isNew = (one) => !tried.has(one) && isShown(one);
  const selector =
    "[aria-expanded=false]:not([role=tab]), details:not([open]) > summary, [role=tablist]";
  for (let next; (next = [...root.querySelectorAll(selector)].find(isNew));) {
    tried.add(next);
    yield* next.matches("[role=tablist]") ? readTabs(next) : open(next);
  }
}

// The element that holds a control together with what it opens.
function holderOf(control) {
  if (control.matches("li, [role=treeitem]")) return control;
  let holder = control.parentElement;
  while (!holder.matches("body, li, details") && textOf(holder.parentElement) === textOf(control)) {
    holder = holder.parentElement;
  }
  return (control.closest(MENUS) && control.closest("li")) || holder;
}

async function* open(control) {
  const holder = holderOf(control);
  const isInContent = textOf(control) && !control.closest("body > header, [role=banner], footer");
  if (!mayBeClicked(control) || !(control.closest(MENUS) || isInContent)) return;
  const panel = controlled(control) ?? control.nextElementSibling;
  const isThere = holder.matches("li")
    ? holder.querySelector("li a[href]")
    : panel && textOf(panel);
  if (isThere && (controlled(control) || holder.matches("li, details") || !isShown(panel))) return;
  const label = labelOf(control);
  const before = document.body.textContent;
  if (!(yield* click(control, () => document.body.textContent !== before))) {
    if (control.getAttribute("aria-expanded") !== "true" && !holder.open) unopened.add(label);
    return;
  }
  const opened = holder.contains(controlled(control)) ? holder : (controlled(control) ?? holder);
  if (!opened.isConnected) return;
  yield* unfold(opened);
  // Only what is this control's alone is kept as it is now: its neighbours are yet to be opened.
  const isOwn =
    opened !== holder ||
    holder.querySelector("[aria-expanded], summary") === control ||
    holder === control;
  if (isOwn && !opened.querySelector("main, h1")) standIns.set(opened, copyOf(opened));
}

// What follows a strip of tabs, nearest first.
function after(strip) {
  const found = [];
  for (
    let box = strip, level = 0;
    box !== document.body && level < 4;
    box = box.parentElement, level++
  ) {
    for (let next = box; (next = next.nextElementSibling);) found.push(next);
  }
  return found.filter((element) => !element.matches("script, style"));
}

function panelsOf(strip) {
  const within = (element) =>
    element.matches("[role=tabpanel]") ? element : element.querySelector("[role=tabpanel]");
  const first = after(strip).map(within).find(Boolean);
  if (!first) return after(strip).filter(textOf).slice(0, 1);
  const panels = [];
  for (
    let next = first;
    next && !next.querySelector(":scope > [role=tab]");
    next = next.nextElementSibling
  ) {
    if (next.matches("[role=tabpanel]")) panels.push(next);
  }
  return panels;
}

async function* readTabs(strip) {
  const tabs = () => [...strip.querySelectorAll("[role=tab]")];
  const current = (tab) => controlled(tab) ?? panelsOf(strip).find(isShown);
  const isThere = (tab) => controlled(tab) && textOf(controlled(tab));
  const areAllThere =
    panelsOf(strip).filter(textOf).length >= tabs().length ||
    (tabs().every(isThere) && new Set(tabs().map(controlled)).size === tabs().length);
  if (areAllThere || tabs().length < 2 || tabs().some(isLink)) return;
  const read = [];
  const first = Math.max(
    0,
    tabs().findIndex((tab) => tab.getAttribute("aria-selected") === "true"),
  );
  for (const index of new Set([first, ...tabs().keys()])) {
    const tab = tabs()[index];
    if (!tab || tab.matches("[disabled], [aria-disabled=true]")) continue;
    const text = () => (strip.isConnected && current(tab) ? textOf(current(tab)) : "");
    const before = index === first ? "" : panelsOf(strip).filter(isShown).map(textOf).join("");
    const hasChanged = () => !["", before].includes(text());
    const isOpen = index === first ? text() : mayBeClicked(tab) && (yield* click(tab, hasChanged));
    if (!isOpen) {
      if (tab.getAttribute("aria-selected") !== "true") unopened.add(labelOf(tab));
      continue;
    }
    yield* unfold(current(tab));
    const parts = [...childrenOf(current(tab))].map((node) => copyOf(node));
    read[index] = make("div", { class: "tab-pane", "data-title": labelOf(tab) }, ...parts);
  }
  if (!strip.isConnected || !read.length) return;
  for (const panel of [...panelsOf(strip), ...tabs().map(controlled).filter(Boolean)]) {
    standIns.set(panel, null);
    panel.querySelectorAll("*").forEach((inner) => tried.add(inner));
  }
  standIns.set(strip, make("div", {}, ...read.filter(Boolean)));
}

// The labels of what is set like a menu's links but has no address.
function addressless() {
  const looksLikeLink = (element) =>
    ownTexts(element).some((node) => /\p{L}/u.test(node.data)) &&
    (element.closest("a, button, [role=link], [onclick]") ||
      getComputedStyle(element).cursor === "pointer") &&
    !isLink(element) &&
    !element.closest(
      "a[href^='#']:not([href='#']), [aria-expanded], [aria-haspopup], [role=tab], summary, label, form",
    );
  return shown(document, MENUS).flatMap((menu) => {
    const items = [...menu.querySelectorAll("*")].filter(
      (one) => looksLikeLink(one) && isShown(one),
    );
    // Any menu has a button or two, for search or colours, and may link its own page with "#".
    const isSure = (one) => one.closest("[role=link], [routerlink], li") && !one.closest("a[href]");
    const areMany = new Set(items.map(labelOf)).size > 2;
    return items.filter((one) => areMany || isSure(one)).map(labelOf);
  });
}

function result(addresses) {
  const page = copyOf(document.documentElement);
  const present = new Set([...document.querySelectorAll("a[href]")].map((link) => link.href));
  const gone = [...linksSeen].filter(([href]) => !present.has(href)).map(([, link]) => link);
  const links = [...gone, ...addresses.map((href) => make("a", { href }))];
  if (links.length)
    page.querySelector("body")?.append(make("div", { role: "menu", hidden: "" }, ...links));
  return {
    html: `<!doctype html>${page.outerHTML}`,
    unopened: [...unopened],
    addressless: [...new Set(addressless())],
  };
}
