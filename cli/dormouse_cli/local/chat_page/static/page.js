// The page: it shows the tabs, the open place's messages, and what the bot is doing there.
import * as composer from "./composer.js";
import { bubble } from "./message.js";
import { actor, here, messagesOf, open, places, speaker } from "./places.js";
import { follow, showFrom, state } from "./server.js";
import { $, el, formatted } from "./text.js";

const END_PIXELS = 80;

let expiry = null;
let shown = new Map(); // Unchanged bubbles are kept, and with them a selection or a voice note that is playing.
const lastRead = new Map();

function render() {
  const { chat } = here(), scroller = $("scroller");
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < END_PIXELS;
  const first = $("messages").firstElementChild, firstTop = first?.offsetTop, scrolled = scroller.scrollTop;
  if (!$("speaker").length) start();
  $("speaker").hidden = chat.type === "private";
  $("text").placeholder = chat.type === "private" ? "Message" : "@ calls the bot";
  $("composer").hidden = Boolean(chat._blocked);
  $("join").hidden = !chat._blocked;
  $("earlier").hidden = !firstOfEarlier();
  $("warnings").replaceChildren(...state.warnings.map((text) => el("p", {}, text)));
  renderTabs();
  renderMessages();
  renderActivity();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
  else if (first?.isConnected && first.offsetTop !== firstTop) scroller.scrollTop = scrolled + first.offsetTop - firstTop;
}

function start() {
  const chosen = sessionStorage.getItem("speaker");
  $("speaker").append(...state.people.map(({ id, first_name: name }) => el("option", { value: id, selected: String(id) === chosen }, name)));
  $("speaker").onchange = () => { sessionStorage.setItem("speaker", $("speaker").value); render(); };
  $("join").onclick = (event) => event.detail < 2 && actor()("membership", { is_member: true });
  $("earlier").onclick = () => showFrom(here(), firstOfEarlier());
  addEventListener("hashchange", () => switchTo(here()));
  composer.start();
}

const firstOfEarlier = () => here().chat.earlier[here().thread ?? 0];

function switchTo(place) {
  open(place);
  render();
  composer.showDraft();
  $("scroller").scrollTop = $("scroller").scrollHeight;
}

// The buttons are kept, since a click is lost if its button is replaced while it is held down.
function renderTabs() {
  places().forEach((place, index) => {
    const newest = messagesOf(place).at(-1)?.message_id ?? 0, isOpen = place.key === here().key;
    if (isOpen || !lastRead.has(place.key)) lastRead.set(place.key, newest);
    const tab = $("tabs").children[index] ?? $("tabs").appendChild(el("button", { onclick: () => switchTo(place) }, place.name));
    Object.assign(tab, { ariaCurrent: String(isOpen), className: newest > lastRead.get(place.key) ? "unread" : "" });
  });
}

function renderMessages() {
  const on = { act: actor(), reply: composer.reply, edit: composer.edit, enlarge };
  shown = new Map(messagesOf(here()).map((message) => {
    const key = speaker() + JSON.stringify(message);
    return [key, shown.get(key) ?? bubble(message, speaker(), on)];
  }));
  const list = $("messages"), nodes = new Set(shown.values());
  [...list.children].filter((node) => !nodes.has(node)).forEach((node) => node.remove());
  [...nodes].forEach((node, index) => list.children[index] === node || list.insertBefore(node, list.children[index] ?? null));
  $("empty").hidden = shown.size > 0;
}

function renderActivity() {
  const { chat, thread } = here();
  const left = (each) => each.seconds * 1000 - (Date.now() - state.fetchedAt);
  const activity = state.activity.find((each) => each.chat_id === chat.id && each.thread_id === thread && left(each) > 0);
  $("status").textContent = activity ? "typing…" : `@${state.bot.username}`;
  const hasDraft = Boolean(activity?.draft_id);
  $("draft").hidden = !hasDraft;
  $("draft-text").replaceChildren(hasDraft ? formatted(activity.text ?? "Thinking…", activity.entities) : "");
  $("stop").hidden = !activity?.can_stop;
  clearTimeout(expiry);
  if (activity) expiry = setTimeout(renderActivity, left(activity) + 50);
}

function enlarge(url) {
  $("enlarged").src = $("download").href = url;
  $("enlarged").className = "";
  $("viewer").showModal();
}

$("stop").onclick = (event) => event.detail < 2 && actor()("stop");
$("enlarged").onclick = (event) => { event.stopPropagation(); $("enlarged").classList.toggle("whole"); };
$("viewer").onclick = () => $("viewer").close();

// When the box grows, as with an attachment, the messages keep their distance from it.
let height = $("scroller").clientHeight;
new ResizeObserver(() => {
  $("scroller").scrollTop += Math.max(height - $("scroller").clientHeight, 0);
  height = $("scroller").clientHeight;
}).observe($("scroller"));

follow(render);
