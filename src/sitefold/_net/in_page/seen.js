// What a reader sees of the page, as a copy that the page's scripts cannot reach.

const inert = document.implementation.createHTMLDocument("");
// What stands in the copy for an element: its opened form, or null for nothing.
const standIns = new Map();

// Their parts are hidden and shown by rules of their own, which the extractor knows.
const DRAWINGS = "math, svg, mjx-container, .katex, .MathJax, script, style, select, textarea";
const SWITCH = "button, summary, label, [role=button], [role=tab], [aria-expanded]";
const PANEL_NAME = /tab(?!le)|pane|slide|collaps|accordion/i;
const BUSY_WORDS =
  /^(loading|please wait|laden|lädt|chargement|cargando|読み込み中|加载中)\b.{0,20}?(\.{3}|…)$|^loading$/i;

const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
const shown = (root, selector) => [...root.querySelectorAll(selector)].filter(isShown);
const ownTexts = (element) =>
  [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

function make(tag, attributes, ...children) {
  const element = inert.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// 2 if the content says that it is busy, 1 if it only looks so, or else 0.
function busyness() {
  const inContent = (element) => !element.closest("nav, aside, footer, pre, code, button");
  const any = (selector, test = () => true) =>
    [...document.querySelectorAll(selector)].some(
      (one) => test(one) && inContent(one) && isShown(one),
    );
  if (any("[aria-busy=true]")) return 2;
  const spins = any(
    "[role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i]",
  );
  const saysSo = (element) => ownTexts(element).some((node) => BUSY_WORDS.test(node.data.trim()));
  return Number(spins || any("main, div, p, span", saysSo));
}

function channels(colour) {
  const [red, green, blue, alpha = 1] = colour.startsWith("rgb")
    ? colour.match(/[\d.]+/g).map(Number)
    : [];
  return { rgb: [red, green, blue], alpha };
}

function blendsIn(element, style) {
  const ink = channels(style.color);
  const behind = [];
  let paper = { rgb: [255, 255, 255], alpha: 0 };
  for (let box = element; box && !paper.alpha; box = box.parentElement) {
    const painted = channels(getComputedStyle(box).backgroundColor);
    if (painted.alpha) paper = painted;
    behind.push(box);
  }
  const isAlike = ink.rgb.every((value, index) => Math.abs(value - paper.rgb[index]) < 8);
  const isOnPaper = paper.alpha ? paper.alpha === 1 : !style.colorScheme.includes("dark");
  if (!(ink.alpha === 0 || (isAlike && isOnPaper)) || style.textShadow !== "none") return false;
  // Pictures are not loaded, so wherever one may lie behind the text, the text counts as seen.
  return !behind.some(
    (box) =>
      getComputedStyle(box).backgroundImage !== "none" ||
      getComputedStyle(box, "::before").position === "absolute" ||
      [...box.children].some((child) => getComputedStyle(child).position === "absolute"),
  );
}

// These are inherited, so a child can undo them.
function hidesOwnText(element, style = getComputedStyle(element)) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 2) return true;
  return ownTexts(element).length > 0 && blendsIn(element, style);
}

function isOutOfSight(element, style) {
  if (parseFloat(style.textIndent) < -999) return true;
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const box = element.getBoundingClientRect();
  const isClipped = style.overflow !== "visible" && (box.width <= 1 || box.height <= 1);
  const isAside = style.direction === "ltr" && box.right + scrollX < 0;
  return isClipped || isAside || box.bottom + scrollY < -999;
}

function hidesAll(element, style) {
  if (style.display === "none") return true;
  // A reader who scrolls to it sees it fade in.
  const mayAppear =
    style.animationName !== "none" ||
    parseFloat(style.transitionDuration) ||
    style.transform !== "none";
  if (style.opacity === "0" && !mayAppear) return true;
  const isBlock = style.display !== "inline" && style.display !== "contents";
  if (isBlock && style.overflowY === "hidden" && element.clientHeight === 0) return true;
  const isSeen = (inner) => ownTexts(inner).length && !hidesOwnText(inner);
  return hidesOwnText(element, style) && ![...element.querySelectorAll("*")].some(isSeen);
}

// Style sheets switch tabs and accordions in more ways than the markup shows.
function isOneClickAway(element) {
  const before = element.previousElementSibling;
  if (!PANEL_NAME.test(element.getAttribute("class") ?? "") && before?.localName !== "label")
    return false;
  const around = element.parentElement?.parentElement?.parentElement ?? document.body;
  return shown(around, `${SWITCH}, [class*=tab i]:not([class*=table i])`).some(
    (one) => !one.contains(element),
  );
}

function childrenOf(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

// Unseen parts are marked and not left out: the extractor keeps those that a control reveals.
function copyOf(node, isJudged = true) {
  if (standIns.has(node)) return standIns.get(node)?.cloneNode(true) ?? "";
  if (node.nodeType !== Node.ELEMENT_NODE || node.localName === "template") {
    return inert.importNode(node, true);
  }
  if (
    node.localName === "noscript" ||
    (node.localName === "style" && node.getRootNode() !== document)
  ) {
    return "";
  }
  const copy = inert.importNode(node, false);
  isJudged &&= node !== document.head && !node.matches(DRAWINGS);
  let hidesText = false;
  const hasText = () => node.shadowRoot || /\S/.test(node.textContent);
  if (isJudged && node !== document.body && node !== document.documentElement && hasText()) {
    const style = getComputedStyle(node);
    if (hidesAll(node, style)) {
      if (!isOneClickAway(node) && !node.querySelector(":scope > math"))
        copy.toggleAttribute("hidden", true);
      isJudged = false;
    } else if (isOutOfSight(node, style)) {
      copy.classList.add("sr-only");
      isJudged = false;
    } else {
      hidesText = hidesOwnText(node, style);
    }
  }
  for (const child of childrenOf(node)) {
    const inner = copyOf(child, isJudged);
    const isUnseen = hidesText && child.nodeType === Node.TEXT_NODE && child.data.trim();
    copy.append(isUnseen ? make("span", { hidden: "" }, inner) : inner);
  }
  return copy;
}
