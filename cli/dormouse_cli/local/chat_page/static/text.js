// Telegram's text as DOM nodes. Nothing here assigns HTML, so whatever a message says stays text.

const TAGS = {
  bold: "b", italic: "i", underline: "u", strikethrough: "s", code: "code", pre: "pre",
  blockquote: "blockquote", expandable_blockquote: "blockquote",
};
const RICH_TAGS = new Set("p b strong i em u s del code pre blockquote br hr ul ol li table thead tbody tr th td h1 h2 h3 h4 h5 h6".split(" "));

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function link(url, ...children) {
  return /^https?:\/\//i.test(url) ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, ...children) : el("span", {}, ...children);
}

// JavaScript counts UTF-16 units, as Telegram's entities do.
export function formatted(text, entities) {
  const ordered = [...(entities ?? [])].sort((a, b) => a.offset - b.offset || b.length - a.length);
  const within = (start, end) => {
    const nodes = [];
    while (ordered.length && ordered[0].offset < end) {
      const entity = ordered.shift();
      const from = Math.max(entity.offset, start), to = Math.min(entity.offset + entity.length, end);
      nodes.push(text.slice(start, from), wrap(entity, text.slice(from, to), within(from, to)));
      const isBlock = ["pre", "blockquote"].includes(TAGS[entity.type]);
      start = Math.max(start, to + (isBlock && text[to] === "\n"));
    }
    return [...nodes, text.slice(start, end)];
  };
  return el("div", { className: "text", dir: "auto" }, within(0, text.length));
}

function wrap(entity, text, children) {
  if (entity.type === "text_link" || entity.type === "url") return link(entity.url ?? text, children);
  return el(TAGS[entity.type] ?? "span", { className: entity.type }, children);
}

export function rich(html) {
  const copy = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    const children = [...node.childNodes].map(copy);
    if (node.localName === "a") return link(node.getAttribute("href"), children);
    if (node.localName?.startsWith("tg-math")) return el(node.localName === "tg-math" ? "code" : "pre", { title: "Telegram typesets this formula" }, children);
    if (node.localName === "tg-spoiler") return el("span", { className: "spoiler" }, children);
    if (node.localName === "td" || node.localName === "th") return el(node.localName, { align: node.align || "left" }, children);
    return el(RICH_TAGS.has(node.localName) ? node.localName : "span", {}, children);
  };
  const parsed = new DOMParser().parseFromString(html, "text/html");
  return el("div", { className: "rich", dir: "auto" }, [...parsed.body.childNodes].map(copy));
}
