const copy = document.querySelector(".facts button");
copy.hidden = !(location.host && window.ClipboardItem && navigator.clipboard);
copy.onclick = () => {
  const twin = fetch(document.querySelector("link[rel=alternate]").href)
    .then((reply) => (reply.ok ? reply.text() : Promise.reject()))
    .then((text) => new Blob([text], { type: "text/plain" }));
  navigator.clipboard.write([new ClipboardItem({ "text/plain": twin })])
    .then(() => "Copied", () => "Not copied").then((word) => (copy.textContent = word));
};
