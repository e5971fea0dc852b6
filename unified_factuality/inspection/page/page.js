"use strict";
// Corpus text reaches the page through textContent and text nodes alone. Only what is scrolled to is built.
const DOCUMENTS_AT_ONCE = 40;
const SENTENCES_AT_ONCE = 100;
const byId = (id) => document.getElementById(id);
const { documents, legend } = JSON.parse(byId("corpus").textContent);
const searchable = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
let filter, matching, shown;

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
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

// A part is plain text, [text, mention] for a trigger, or a mention's number where its value is printed.
function textOf(sentence) {
  const text = (part) => (typeof part === "string" ? part : (part[0] ?? ""));
  return (sentence.text ??= searchable(sentence.parts.map(text).join("")));
}

function wanted(mention) {
  return (!filter.band || mention.band === filter.band) && (!filter.wrong || mention.wrong !== false);
}

function matches(doc) {
  if (filter.split && doc.split !== filter.split) return false;
  if (filter.label && doc.band !== filter.label) return false;
  if (filter.wrong && !doc.wrong) return false;
  if (filter.band && !doc.mentions.some(wanted)) return false;
  if (!filter.query) return true;
  doc.text ??= [searchable(`${doc.id} ${doc.event ?? ""}`), ...doc.sentences.map(textOf)].join(" ");
  return doc.text.includes(filter.query);
}

function weightOf(weight) {
  const label = element("span", "", "weight");
  label.append(Object.assign(element("meter"), { value: weight }), `weight ${weight.toFixed(2)}`);
  return label;
}

function paragraph(sentence, doc) {
  const line = element("p", "", filter.query && textOf(sentence).includes(filter.query) ? "hit" : "");
  line.dir = "auto";
  if (sentence.weight !== undefined) line.append(weightOf(sentence.weight));
  for (const part of sentence.parts) {
    if (typeof part === "string") {
      line.append(part);
      continue;
    }
    const mention = doc.mentions[part[1] ?? part];
    const node = Array.isArray(part)
      ? marked(part[0], mention)
      : element("span", mention.value, mention.wrong ? "value wrong" : "value");
    node.title = mention.about;
    node.classList.toggle("dim", !wanted(mention));
    line.append(node);
  }
  return line;
}

// Of a very long document, the sentences that a filter asks for.
function sentencesOf(doc) {
  if (doc.sentences.length <= SENTENCES_AT_ONCE) return doc.sentences;
  const hasWanted = (sentence) => sentence.parts.some((part) => typeof part === "number" && wanted(doc.mentions[part]));
  const found = doc.sentences.filter(
    (sentence) => textOf(sentence).includes(filter.query) && (!(filter.band || filter.wrong) || hasWanted(sentence)),
  );
  return found.length ? found : doc.sentences;
}

function appendSentences(box, doc, sentences, from) {
  const to = from + SENTENCES_AT_ONCE;
  box.append(...sentences.slice(from, to).map((sentence) => paragraph(sentence, doc)));
  if (to >= sentences.length) return;
  const button = box.appendChild(element("button", `Show more (${sentences.length - to} sentences left)`));
  button.addEventListener("click", () => {
    button.remove();
    appendSentences(box, doc, sentences, to);
  });
}

function article(doc) {
  const box = element("article");
  box.lang = doc.language;
  const heading = box.appendChild(element("h2"));
  heading.append(element("b", doc.id), element("span", doc.split));
  if (doc.value) heading.append(marked(doc.value, doc));
  if (doc.verdict) heading.append(element("span", doc.verdict, doc.wrong ? "verdict wrong" : "verdict"));
  if (doc.event) box.append(element("p", `Event: ${doc.event}`, "event"));
  const sentences = sentencesOf(doc);
  if (sentences.length < doc.sentences.length) {
    heading.append(element("span", `${sentences.length} of ${doc.sentences.length} sentences match`));
  }
  appendSentences(box, doc, sentences, 0);
  return box;
}

function showMore() {
  byId("documents").append(...matching.slice(shown, (shown += DOCUMENTS_AT_ONCE)).map(article));
  byId("more").hidden = shown >= matching.length;
}

function refresh() {
  const [split, band, label] = ["split", "class", "document-class"].map((id) => byId(id)?.value);
  filter = { split, band, label, wrong: byId("wrong")?.checked, query: searchable(byId("search").value).trim() };
  matching = documents.filter(matches);
  shown = 0;
  byId("count").value = `${matching.length.toLocaleString("en")} of ${documents.length.toLocaleString("en")} documents`;
  byId("documents").replaceChildren(matching.length ? "" : element("p", "No document matches.", "note"));
  showMore();
}

byId("legend").append(...legend.map((entry) => marked(entry.text, entry)));
document.querySelector("nav").addEventListener("input", refresh);
byId("more").addEventListener("click", showMore);
new IntersectionObserver(([entry]) => entry.isIntersecting && showMore(), { rootMargin: "400px" }).observe(byId("more"));
refresh();
