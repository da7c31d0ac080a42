const copy = document.querySelector(".facts button");
const label = copy.textContent;
let timer;
copy.hidden = !(location.host && window.ClipboardItem && navigator.clipboard);
copy.onclick = () => {
  const twin = fetch(document.querySelector("link[rel=alternate]").href)
    .then((reply) => (reply.ok ? reply.text() : Promise.reject()))
    .then((text) => new Blob([text], { type: "text/plain" }));
  navigator.clipboard.write([new ClipboardItem({ "text/plain": twin })])
    .then(() => "Copied", () => "Not copied").then((word) => {
      copy.textContent = word;
      clearTimeout(timer);
      timer = setTimeout(() => (copy.textContent = label), 2000);
    });
};
