// The functions that every view is built from. page.py joins the scripts into one module.
// Text enters the page only as text nodes, and the CSP's Trusted Types refuse any other way.

const SESSION = "dormouse-session";
class SignedOut extends Error {}
/** The API's refusal of a request. Its `status` is the HTTP status. */
class Refusal extends Error {}

/** Creates an element. `kind` is a tag with its classes, as in "p.faint". A leading plain object sets properties. */
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.filter((name) => /^\w+$/.test(name)));
  if (children[0]?.constructor === Object) {
    const { style, ...properties } = children.shift();
    Object.assign(node, properties);
    Object.assign(node.style, style);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

async function api(method, path, fields = {}) {
  const hasBody = method === "POST" || method === "PUT";
  const response = await fetch(`/api/${path}${hasBody ? "" : query(fields)}`, {
    method,
    headers: { Authorization: `Bearer ${localStorage.getItem(SESSION)}`, "Content-Type": "application/json" },
    body: !hasBody ? undefined : typeof fields === "string" ? fields : JSON.stringify(fields),
  }).catch(() => Promise.reject(new Error("Dormouse cannot be reached. Check your connection, and try again.")));
  if (response.status === 401) throw new SignedOut("You are signed out. Send /dashboard to the bot for a new link.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw Object.assign(new Refusal(answer.error ?? `Dormouse is busy (${response.status}). Try again.`), { status: response.status });
  }
  return answer;
}

function query(fields) {
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null)));
  return text && `?${text}`;
}

const address = (view, fields = {}) => `#${view}${query(fields)}`;
const go = (view, fields) => { location.hash = address(view, fields); };

function chooser(label, options, chosen, choose) {
  const node = el("select", { ariaLabel: label, onchange: () => choose(node.value) },
    options.map(([value, text]) => el("option", { value, selected: String(value) === String(chosen) }, text)));
  return node;
}

const card = (title, ...children) => el("section.card", title && el("h2", title), children);
const faint = (...parts) => el("span.faint", parts.filter(Boolean).join(" · "));
const tag = (word, text = word) => el(`span.tag.${word}`, text);
const list = (items, ifNone) => (items.length ? el(".list", items) : el("p.empty", ifNone));
const hint = (text) => el("p.faint", text);
const percent = (share) => `${Math.min(Math.max(share || 0, 0), 1) * 100}%`;
const track = (share, start = 0) =>
  el(".track", el("", { style: { width: percent(share), marginLeft: `min(${percent(start)}, 100% - 3px)` } }));

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
const dollars = (amount) => `$${amount.toFixed(amount > 0 && amount < 0.00995 ? 4 : 2)}`;
const took = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`);

function when(seconds, parts = {}) {
  const time = new Date(seconds * 1000);
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit", ...parts });
}
