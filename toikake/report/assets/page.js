"use strict";
// Search, filters and paging. Without this script every card is simply shown.
const PAGE = 50;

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
  const more = section.querySelector("button");
  const cards = [...section.querySelectorAll("article")].map(readCard);
  let limit = PAGE;

  function update() {
    const { terms, judgesRows, fits } = readFilter(form);
    let found = 0;
    for (const { element, rows, words } of cards) {
      const matches = terms.every((term) => words.includes(term)) && (!judgesRows || rows.some(fits));
      element.hidden = !matches || ++found > limit;
      if (!element.hidden) rows.forEach((row) => row.classList.toggle("passed", !fits(row)));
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
