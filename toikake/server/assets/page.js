// Posts only ever reach the page as text nodes.
"use strict";

const WORDS = {
  en: {
    heading: "Has this been asked?", other: "日本語", title: "Title (optional)", body: "Your post",
    token: "Access token", hint: "Earlier threads appear as you type.", none: "no close match",
    unanswered: "No reply yet.", whole: "Your post", locked: "Enter the access token.",
    busy: "The server is busy. Trying again…", down: "The server cannot be reached.",
  },
  ja: {
    heading: "同じ質問はありませんか？", other: "English", title: "タイトル（任意）", body: "本文",
    token: "アクセストークン", hint: "入力すると、過去のスレッドを表示します。",
    none: "近い質問は見つかりませんでした", unanswered: "まだ回答がありません。", whole: "投稿全体",
    locked: "アクセストークンを入力してください。", busy: "混み合っています。再試行します…",
    down: "サーバーに接続できません。",
  },
};
const PAUSE = 300, RETRY = 2000; // milliseconds
const FOUND = 0.5, THREADS = 3;

const byId = id => document.getElementById(id);
let language = navigator.language.startsWith("ja") ? "ja" : "en";
let result = null, notice = "hint", timer, isAsking = false;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function numbered(made, number) {
  if (number) made.dataset.number = number;
  return made;
}

function marked(field, numberOf) {
  const characters = [...result[field]]; // offsets count code points
  const line = element("p", "");
  let at = 0;
  for (const segment of result.segments.filter(one => one.field === field)) {
    const mark = numbered(element("mark", "", segment.text), numberOf(segment));
    line.append(characters.slice(at, segment.start).join(""), mark);
    at = segment.end;
  }
  line.append(characters.slice(at).join(""));
  return line;
}

function thread(match) {
  const isLink = /^https?:\/\//i.test(match.url ?? "");
  const name = element(isLink ? "a" : "span", "name text", match.title || match.text);
  if (isLink) Object.assign(name, { href: match.url, target: "_blank", rel: "noopener" });
  const share = element("span", "quiet", `${Math.round(100 * match.relevance)}%`);
  const reply = match.reply
    ? element("p", "reply text", match.reply)
    : element("p", "quiet", WORDS[language].unanswered);
  return element("div", "thread", name, share, reply);
}

function card(text, matches, number) {
  const threads = matches.filter(match => match.relevance >= FOUND).map(thread);
  const below = threads.length ? threads : [element("p", "quiet", WORDS[language].none)];
  return element("article", "", numbered(element("h2", "text", text), number), ...below);
}

function draw() {
  const words = WORDS[language];
  document.documentElement.lang = language;
  for (const own of document.querySelectorAll("[data-says]")) own.textContent = words[own.dataset.says];
  byId("status").textContent = words[notice] ?? notice;
  const segments = result?.segments ?? [];
  const questions = segments.filter(segment => segment.repeats === null);
  const numberOf = segment =>
    segment.repeats === null ? questions.indexOf(segment) + 1 : numberOf(segments[segment.repeats]);
  const fields = segments.length ? ["title", "body"] : [];
  byId("marked").replaceChildren(...fields.map(field => marked(field, numberOf)));
  byId("questions").replaceChildren(
    ...questions.map(segment => card(segment.text, segment.matches, numberOf(segment))),
    ...(result?.matches ? [card(words.whole, result.matches)] : []),
  );
}

async function lookUp([title, body, token]) {
  if (!(title + body).trim()) return [null, "hint"];
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const sent = JSON.stringify({ title, body, limit: THREADS });
  const response = await fetch("ask", { method: "POST", headers, body: sent });
  if (response.status === 401) return [null, "locked"];
  if (response.status === 503) return [null, "busy"];
  const record = await response.json();
  return response.ok ? [record, ""] : [null, record.detail];
}

// One request at a time, so that a fast typist cannot fill the server's queue.
async function ask() {
  if (isAsking) return askAfter(PAUSE);
  isAsking = true;
  const typed = ["title", "body", "token"].map(id => byId(id).value);
  [result, notice] = await lookUp(typed).catch(() => [null, "down"]);
  isAsking = false;
  if (notice === "locked") byId("locked").hidden = false;
  if (notice === "busy") askAfter(RETRY);
  draw();
}

function askAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(ask, milliseconds);
}

addEventListener("input", event => event.isComposing || askAfter(PAUSE));
addEventListener("compositionend", () => askAfter(PAUSE));
byId("language").addEventListener("click", () => {
  language = language === "ja" ? "en" : "ja";
  draw();
});
draw();
