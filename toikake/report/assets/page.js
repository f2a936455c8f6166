"use strict";
// Search, filters and paging. Without this script every card is simply shown.
const PAGE = 50;
const KEPT = 140; // characters, at each end of a folded stretch

// So that ｹﾄﾙ finds ケトル and けとる, and KETTLE finds kettle.
const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));

function readCard(element) {
  const rows = [...element.querySelectorAll("li[data-score]")];
  // Japanese posts break lines in mid-word.
  const texts = [...element.querySelectorAll(".text")].map((text) => text.textContent);
  const words = fold(texts.join(" ")).replace(/(?<=[^\x00-\x7f])\s*\n\s*/g, "");
  return { element, rows, words };
}

// Hide the middle of each long stretch without a question, such as a pasted log.
function abridge(card) {
  for (const paragraph of card.querySelectorAll("p.text:not(.abridged)")) {
    paragraph.classList.add("abridged");
    for (const node of [...paragraph.childNodes]) {
      const characters = node.nodeType === Node.TEXT_NODE ? [...node.data] : [];
      if (characters.length < 4 * KEPT) continue;
      const [button, middle] = ["button", "span"].map((tag) => document.createElement(tag));
      button.className = "unfold";
      button.ariaLabel = `show ${(characters.length - 2 * KEPT).toLocaleString("en")} more characters`;
      button.onclick = () => button.remove();
      middle.textContent = characters.slice(KEPT, -KEPT).join("");
      node.replaceWith(characters.slice(0, KEPT).join(""), button, middle, characters.slice(-KEPT).join(""));
    }
  }
}

function readFilter(form) {
  const { search, least, most, ...chosen } = Object.fromEntries(new FormData(form));
  const labels = Object.entries(chosen).filter(([, value]) => value);
  return {
    terms: fold(search).split(/\s+/).filter(Boolean),
    judgesRows: Boolean(labels.length || least || most),
    fits: ({ dataset }) =>
      labels.every(([name, value]) => dataset[name] === value) &&
      Number(dataset.score) >= Number(least || 0) &&
      Number(dataset.score) <= Number(most || Infinity),
  };
}

function setUp(form) {
  const section = form.closest("section");
  const more = section.querySelector(".more");
  const cards = [...section.querySelectorAll("article")].map(readCard);
  let limit = PAGE;

  function update() {
    const { terms, judgesRows, fits } = readFilter(form);
    section.classList.toggle("searched", terms.length > 0);
    let found = 0;
    for (const { element, rows, words } of cards) {
      const matches = terms.every((term) => words.includes(term)) && (!judgesRows || rows.some(fits));
      element.hidden = !matches || ++found > limit;
      if (element.hidden) continue;
      abridge(element);
      rows.forEach((row) => row.classList.toggle("passed", !fits(row)));
    }
    const [part, whole] = [found, cards.length].map((count) => count.toLocaleString("en"));
    form.querySelector("output").textContent = `${part} of ${whole}`;
    more.hidden = found <= limit;
  }

  form.addEventListener("input", () => {
    limit = PAGE;
    update();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    limit += 4 * PAGE;
    update();
  });
  form.hidden = false;
  update();
}

document.querySelectorAll("form").forEach(setUp);
