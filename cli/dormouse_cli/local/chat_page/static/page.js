// The page: it follows the stand-in's state, and posts what the person does.

import { bubble, summary } from "./message.js";
import { record } from "./recorder.js";
import { el, formatted } from "./text.js";

const MAX_UPLOAD_BYTES = 50e6;
const $ = (id) => document.getElementById(id);

let state = null;
let placeIndex = 0;
let pending = { files: [] }; // With `replyTo` or `editing`, what the next send will be.
let pressed = null;
let expiry = null;
let endRecording = null; // While the microphone is on: takes whether to send what it heard.
let shown = new Map(); // Unchanged bubbles are kept, and with them a selection or a voice note that is playing.
const lastRead = new Map();

function places() {
  return state.chats.flatMap((chat) => (chat.type === "private"
    ? [{ chat, thread: null, name: chat.first_name }]
    : [{ chat, thread: null, name: chat.title },
      ...Object.entries(chat._topics ?? {}).map(([id, topic]) => ({ chat, thread: Number(id), name: `# ${topic.name}` }))]));
}
const here = () => places()[placeIndex];
const speaker = () => (here().chat.type === "private" ? here().chat.id : Number($("speaker").value));
const messagesOf = ({ chat, thread }) => chat.messages.filter((message) => (message.message_thread_id ?? null) === thread);

function render() {
  const { chat } = here(), scroller = $("scroller");
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  if (!$("speaker").length) $("speaker").append(...state.people.map((person) => el("option", { value: person.id }, person.first_name)));
  $("speaker").hidden = chat.type === "private";
  $("text").placeholder = chat.type === "private" ? "Message" : "@ calls the bot";
  $("composer").hidden = Boolean(chat._blocked);
  $("join").hidden = !chat._blocked;
  $("warnings").replaceChildren(...state.warnings.map((text) => el("p", {}, text)));
  renderTabs();
  renderMessages();
  renderActivity();
  if (pressed in state.answers) {
    if (state.answers[pressed]) toast(state.answers[pressed]);
    pressed = null;
  }
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
}

function renderTabs() {
  $("tabs").replaceChildren(...places().map((place, index) => {
    const newest = messagesOf(place).at(-1)?.message_id ?? 0;
    if (index === placeIndex || !lastRead.has(index)) lastRead.set(index, newest);
    const onclick = () => {
      placeIndex = index;
      setPending({ files: [] });
      render();
      $("scroller").scrollTop = $("scroller").scrollHeight;
    };
    return el("button", { onclick, ariaCurrent: String(index === placeIndex), className: newest > lastRead.get(index) ? "unread" : "" }, place.name);
  }));
}

function renderMessages() {
  const on = {
    act,
    reply: (message) => setPending({ files: pending.files, replyTo: message }),
    edit: (message) => { $("text").value = message.text; setPending({ files: [], editing: message }); },
  };
  shown = new Map(messagesOf(here()).map((message) => {
    const key = speaker() + JSON.stringify(message);
    return [key, shown.get(key) ?? bubble(message, speaker(), on)];
  }));
  const list = $("messages"), nodes = [...shown.values()];
  [...list.children].filter((node) => !nodes.includes(node)).forEach((node) => node.remove());
  nodes.forEach((node, index) => list.children[index] === node || list.insertBefore(node, list.children[index] ?? null));
  $("empty").hidden = shown.size > 0;
}

function renderActivity() {
  const { chat, thread } = here();
  const left = (each) => each.seconds * 1000 - (Date.now() - state.fetchedAt);
  const activity = state.activity.find((each) => each.chat_id === chat.id && each.thread_id === thread && left(each) > 0);
  $("status").textContent = activity ? "typing…" : `@${state.bot.username}`;
  $("draft").replaceChildren(...(activity?.draft_id ? [el("div", { className: "message" },
    el("div", { className: "bubble" }, formatted(activity.text ?? "Thinking…", activity.entities)),
    activity.can_stop && el("div", { className: "row" }, el("button", { onclick: () => act("stop") }, "■ Stop")))] : []));
  clearTimeout(expiry);
  if (activity) expiry = setTimeout(renderActivity, left(activity) + 50);
}

function setPending(next) {
  pending = next;
  const chip = (label, rest) => el("button", { onclick: () => setPending(rest) }, `${label.slice(0, 50)} ✕`);
  $("chips").replaceChildren(...[
    pending.replyTo && chip(`Reply to: ${summary(pending.replyTo)}`, { files: pending.files }),
    pending.editing && chip("Editing", { files: [] }),
    ...pending.files.map((file) => chip(file.name, { ...pending, files: pending.files.filter((each) => each !== file) })),
  ].filter(Boolean));
  $("text").focus();
}

function suggest() {
  const typed = $("text").value;
  const matches = /^\/\w*$/.test(typed) ? state.menus[here().chat.id].filter(({ command }) => `/${command}`.startsWith(typed)) : [];
  $("suggestions").replaceChildren(...matches.map(({ command, description }) =>
    el("button", { onclick: () => { $("text").value = `/${command}`; send(); } }, el("b", {}, `/${command}`), el("span", {}, description))));
  const mention = `@${state.bot.username} `, begun = /(?<!\S)@\w*$/.exec(typed);
  if (begun && mention.startsWith(begun[0])) {
    const onclick = () => { $("text").value = typed.slice(0, begun.index) + mention; suggest(); $("text").focus(); };
    $("suggestions").append(el("button", { onclick }, el("b", {}, mention)));
  }
}

function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  setTimeout(() => { $("toast").hidden ||= $("toast").textContent === text; }, 4000);
}

async function act(kind, details = {}) {
  const body = JSON.stringify({ kind, user_id: speaker(), chat_id: here().chat.id, thread_id: here().thread, ...details });
  try {
    const answer = await (await fetch("/chat/act", { method: "POST", headers: { "Content-Type": "application/json" }, body })).json();
    if (answer.error) toast(`Not done: ${answer.error}`);
    pressed = answer.callback_query?.id ?? pressed;
    return !answer.error;
  } catch {
    toast("Dormouse is not running. Start it again, and try once more.");
    return false;
  }
}

const encoded = (file) => new Promise((resolve, reject) => {
  const onload = ({ target }) => resolve({ name: file.name, type: file.type, data: target.result.split("base64,")[1] ?? "" });
  Object.assign(new FileReader(), { onload, onerror: reject }).readAsDataURL(file);
});

async function send() {
  const text = $("text").value.trim(), sending = pending;
  if (!text && !sending.files.length) return;
  if (sending.files.reduce((sum, file) => sum + file.size, 0) > MAX_UPLOAD_BYTES) return toast("Send 50 MB at most at a time.");
  $("text").value = "";
  setPending({ files: [] });
  suggest();
  const isSent = sending.editing
    ? await act("edit", { message_id: sending.editing.message_id, text })
    : await act("send", { text, reply_to: sending.replyTo?.message_id, files: await Promise.all(sending.files.map(encoded)) });
  if (!isSent) {
    $("text").value = text + $("text").value;
    setPending(sending);
  }
  $("scroller").scrollTop = $("scroller").scrollHeight;
}

async function toggleRecording() {
  if (endRecording) return endRecording(true);
  const place = { user_id: speaker(), chat_id: here().chat.id, thread_id: here().thread, reply_to: pending.replyTo?.message_id };
  let isWanted = true;
  $("record").disabled = true;
  try {
    const stop = await record(async (file, seconds) => {
      endRecording = null;
      $("record").ariaPressed = "false";
      if (!isWanted || !file.size) return toast("Nothing was sent.");
      setPending({ files: pending.files });
      await act("voice", { ...place, file: await encoded(file), seconds });
      $("scroller").scrollTop = $("scroller").scrollHeight;
    });
    endRecording = (send) => { isWanted = send; stop(); };
    $("record").ariaPressed = "true";
    toast("Recording. Press 🎤 again to send, or Esc to discard.");
  } catch {
    toast("There is no microphone, or this page may not use it.");
  }
  $("record").disabled = false;
}

const attach = (files) => setPending({ replyTo: pending.replyTo, files: [...pending.files, ...files].slice(0, 10) });

$("composer").onsubmit = (event) => { event.preventDefault(); send(); };
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) { event.preventDefault(); send(); }
};
$("text").oninput = suggest;
$("text").onpaste = (event) => event.clipboardData.files.length && attach(event.clipboardData.files);
$("record").onclick = toggleRecording;
document.addEventListener("keydown", (event) => event.key === "Escape" && endRecording?.(false));
$("attach").onclick = () => $("picker").click();
$("picker").onchange = () => { attach($("picker").files); $("picker").value = ""; };
$("speaker").onchange = render;
$("join").onclick = () => act("membership", { is_member: true });
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => { event.preventDefault(); attach(event.dataTransfer.files); };

async function follow() {
  for (;;) {
    try {
      state = { ...(await (await fetch(`/chat/state?after=${state?.version ?? ""}`)).json()), fetchedAt: Date.now() };
    } catch {
      $("status").textContent = "not running; waiting for it…";
      await new Promise((resolve) => setTimeout(resolve, 1000));
      continue;
    }
    render();
  }
}
follow();
