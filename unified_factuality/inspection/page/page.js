"use strict";
// Corpus text reaches the page through textContent and text nodes alone. Only what is scrolled to is built.
const HITS_AT_ONCE = 40;
const SENTENCES_AT_ONCE = 100;
const byId = (id) => document.getElementById(id);
const { documents, bands, meanings, scores } = JSON.parse(byId("corpus").textContent);
const controls = [...document.querySelectorAll("nav input, nav select")];
const mentionsAreAnswered = documents.some((doc) => doc.mentions.some((mention) => mention.answer));
const allMentions = documents.reduce((sum, doc) => sum + doc.mentions.filter((mention) => mention.band).length, 0);
let filter, hits, shown, lastChanged;

// Searching

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}]`;
const QUERY_TOKEN = new RegExp(`n't|(?:(?!n't)${LETTER})+|\\S`, "giu");

// From the start of a word, however the corpus is tokenised: "don't" finds "do n't", and "rain" does not find "train".
function patternOf(query) {
  const tokens = query.normalize("NFKC").replace(/[’‘ʼ´]/g, "'").match(QUERY_TOKEN);
  const isWord = (token = "") => new RegExp(`^${LETTER}`, "u").test(token) && token.toLowerCase() !== "n't";
  const parts = tokens.map((token, at) => {
    const before = at === 0 ? (isWord(token) ? `(?<!${LETTER})` : "") : isWord(token) && isWord(tokens[at - 1]) ? "\\s+" : "\\s*";
    return before + token.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/'/g, "['’‘ʼ´]");
  });
  return new RegExp(parts.join(""), "giu");
}

// A piece is plain text, [text, mention] for a trigger, or a mention's number where its value is printed.
const textOfPiece = (piece) => (typeof piece === "string" ? piece : (piece[0] ?? ""));
const textOf = (sentence) => (sentence.text ??= sentence.pieces.map(textOfPiece).join(""));
const hasQuery = (text) => text.search(filter.pattern) >= 0 || text.normalize("NFKC").search(filter.pattern) >= 0;

// Ids are found by whole steps of their path, and only by a query with a slash: "train" is a word, not a split.
const isNamed = (id) => filter.query.includes("/") && `/${id.toLowerCase()}/`.includes(`/${filter.path}/`);

function passes(mention) {
  return (!filter.band || mention.band === filter.band) && (!(filter.wrong && mentionsAreAnswered) || mention.answer?.wrong);
}

// What a document has for the filter: the sentences, and the mentions that meet all of its conditions at once.
function hitIn(doc) {
  if ((filter.split && doc.split !== filter.split) || (filter.label && doc.band !== filter.label)) return null;
  if (filter.wrong && !mentionsAreAnswered && !doc.answer?.wrong) return null;
  const whole = !filter.query || isNamed(doc.id) || doc.native_id.toLowerCase() === filter.path || hasQuery(doc.event ?? "");
  const found = doc.sentences.map((sentence) => whole || hasQuery(textOf(sentence)));
  const mentions = doc.mentions.filter((mention) => passes(mention) && (found[mention.sentence] || isNamed(mention.id)));
  const sentences = new Set(mentions.map((mention) => mention.sentence));
  if (!filter.band && !mentionsAreAnswered) found.forEach((isFound, at) => isFound && sentences.add(at));
  return sentences.size ? { doc, mentions, sentences: [...sentences].sort((a, b) => a - b), error: doc.answer?.error } : null;
}

// With answers for mentions, each sentence stands alone, to be sorted by its worst one.
function bySentence({ doc, mentions }) {
  const groups = new Map();
  for (const mention of mentions.filter((mention) => mention.answer)) {
    if (!groups.has(mention.sentence)) groups.set(mention.sentence, { doc, mentions: [], sentences: [mention.sentence], error: 0 });
    const hit = groups.get(mention.sentence);
    hit.mentions.push(mention);
    hit.error = Math.max(hit.error, mention.answer.error);
  }
  return [...groups.values()];
}

// Drawing

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(text, className, action) {
  const node = element("button", text, className);
  node.addEventListener("click", action);
  return node;
}

// Orange at -3, grey at 0, blue at +3: a pair that colour-blind readers can tell apart.
function marked(text, { score, band }) {
  const mark = element("mark", text);
  if (band === undefined) return mark;
  const end = score < 0 ? [250, 160, 70] : [125, 185, 245];
  mark.style.backgroundColor = `rgb(${end.map((value) => 228 + ((value - 228) * Math.abs(score)) / 3)})`;
  mark.dataset.class = band;
  return mark;
}

// A piece's text, which begins at `offset` in its sentence, with the matches of the search wrapped.
function withMatches(text, offset, matches) {
  const nodes = [];
  let done = 0;
  for (const match of matches) {
    const [start, end] = [Math.max(match.index - offset, 0), Math.min(match.index + match[0].length - offset, text.length)];
    if (start >= end) continue;
    nodes.push(text.slice(done, start), element("span", text.slice(start, end), "match"));
    done = end;
  }
  return [...nodes, text.slice(done)];
}

const spelledOut = (text) => text.split(" ").map((word) => (meanings[word] ? `${word} (${meanings[word]})` : word)).join(" ");

function detailsOf(mention) {
  const rows = mention.band ? [["id", mention.id], ["value", spelledOut(mention.value)], ["class", bands[mention.band]]] : [];
  if (mention.answer) rows.push(["system", spelledOut(mention.answer.text)], ["error", mention.answer.error]);
  const list = element("dl");
  for (const [name, value] of [...rows, ...mention.details]) list.append(element("dt", name), element("dd", value));
  return list;
}

function valueOf(mention, line) {
  const answer = mention.answer ? ` → ${mention.answer.text}` : "";
  const weight = mention.weight === undefined ? "" : ` · weight ${mention.weight.toFixed(2)}`;
  let details;
  const value = button(mention.value + answer + weight, mention.answer?.wrong ? "value wrong" : "value", () => {
    details ??= detailsOf(mention);
    if (details.isConnected) details.remove();
    else line.after(details);
    value.ariaExpanded = details.isConnected;
  });
  value.ariaExpanded = false;
  return value;
}

function paragraph(sentence, { doc, wanted }) {
  const line = element("p");
  line.dir = "auto";
  if (sentence.is_evidence) line.append(element("span", "evidence", "margin"));
  if (sentence.weight !== undefined) {
    const label = line.appendChild(element("span", "", "margin"));
    label.append(Object.assign(element("meter"), { value: sentence.weight }), `weight ${sentence.weight.toFixed(2)}`);
  }
  const matches = filter.query ? [...textOf(sentence).matchAll(filter.pattern)] : [];
  const values = new Map();
  let offset = 0;
  for (const piece of sentence.pieces) {
    const text = withMatches(textOfPiece(piece), offset, matches);
    offset += textOfPiece(piece).length;
    if (typeof piece === "string") {
      line.append(...text);
      continue;
    }
    const mention = doc.mentions[piece[1] ?? piece];
    const node = line.appendChild(Array.isArray(piece) ? marked("", mention) : valueOf(mention, line));
    node.classList.toggle("aside", !wanted.has(mention));
    if (Array.isArray(piece)) {
      node.append(...text);
      node.addEventListener("click", () => values.get(mention).click());
    } else values.set(mention, node);
  }
  return line;
}

function appendSentences(box, hit, indices, from = 0) {
  const to = from + SENTENCES_AT_ONCE;
  box.append(...indices.slice(from, to).map((at) => paragraph(hit.doc.sentences[at], hit)));
  if (to >= indices.length) return;
  const showRest = ({ target }) => {
    target.remove();
    appendSentences(box, hit, indices, to);
  };
  box.append(button(`Show more (${indices.length - to} sentences left)`, "link", showRest));
}

function article(hit) {
  const { doc } = hit;
  hit.wanted = new Set(hit.mentions);
  const box = element("article");
  const heading = box.appendChild(element("h2"));
  heading.append(element("b", doc.id), element("span", doc.split));
  if (doc.band) heading.append(marked(`document: ${bands[doc.band]}`, doc));
  if (doc.answer) heading.append(element("span", `predicted ${spelledOut(doc.answer.text)}`, doc.answer.wrong ? "verdict wrong" : "verdict"));
  if (hit.error) heading.append(element("span", `error ${hit.error}`, "error"));
  const text = box.appendChild(element("div"));
  text.lang = doc.language;
  if (doc.event) text.before(element("p", `Event: ${doc.event}`, "event"));
  appendSentences(text, hit, hit.sentences);
  if (hit.sentences.length < doc.sentences.length) {
    const showWhole = ({ target }) => {
      target.remove();
      text.replaceChildren();
      appendSentences(text, hit, [...doc.sentences.keys()]);
    };
    heading.append(button(`show all ${doc.sentences.length} sentences`, "link", showWhole));
  }
  return box;
}

function showMore() {
  byId("documents").append(...hits.slice(shown, (shown += HITS_AT_ONCE)).map(article));
  byId("more").hidden = shown >= hits.length;
}

function countOfHits() {
  const count = (number, all, name) => `${number.toLocaleString("en")} of ${all.toLocaleString("en")} ${name}`;
  const inDocuments = count(new Set(hits.map((hit) => hit.doc)).size, documents.length, "documents");
  const mentions = hits.flatMap((hit) => hit.mentions);
  const falseEvents = mentions.filter((mention) => !mention.band).length;
  const others = falseEvents ? ` and ${falseEvents.toLocaleString("en")} falsely found` : "";
  return allMentions ? `${count(mentions.length - falseEvents, allMentions, "mentions")}${others}, in ${inDocuments}` : inDocuments;
}

// The address holds the state, so Back, reloading and a copied link all show what the controls say.

function refresh() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    const value = state.get(control.id) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }
  const [split, band, label] = ["split", "class", "document-class"].map((id) => byId(id)?.value);
  const query = byId("search").value.trim();
  const path = query.toLowerCase().replace(/^\/|\/$/g, "");
  filter = { split, band, label, query, path, wrong: byId("wrong")?.checked, pattern: query && patternOf(query) };
  hits = documents.map(hitIn).filter(Boolean);
  if (mentionsAreAnswered) hits = hits.flatMap(bySentence);
  hits.sort((a, b) => (b.error ?? 0) - (a.error ?? 0));
  shown = 0;
  byId("count").value = countOfHits();
  byId("documents").replaceChildren(hits.length ? "" : element("p", "Nothing matches.", "note"));
  showMore();
}

function changeFilter({ target }) {
  const valueIn = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
  const state = new URLSearchParams(controls.map((control) => [control.id, valueIn(control)]).filter(([, value]) => value));
  // Typing a word is one step of the history, not one for each letter.
  if (target === lastChanged && target.type === "search") history.replaceState(null, "", `#${state}`);
  else history.pushState(null, "", `#${state}`);
  lastChanged = target;
  refresh();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
}

const legend = Object.entries(bands).map(([band, text]) => marked(text, { band, score: scores[band] }));
byId("legend").append(...legend);
document.querySelector("nav").addEventListener("input", changeFilter);
addEventListener("popstate", () => {
  lastChanged = null;
  refresh();
});
byId("more").addEventListener("click", showMore);
new IntersectionObserver(([entry]) => entry.isIntersecting && showMore(), { rootMargin: "400px" }).observe(byId("more"));
refresh();
