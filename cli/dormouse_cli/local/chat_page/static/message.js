// One message as a bubble.

import { el, formatted, link, rich } from "./text.js";

const REACTIONS = ["👍", "👎", "❤"];

const fileUrl = (file) => `/chat/files/${file.file_id}`;
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
export const summary = (message) => message.text ?? message.caption ?? message.poll?.question ?? (message.rich_message ? "Table or formula" : message.voice ? "Voice note" : "Attachment");

// `on` has act(kind, details), reply(message), edit(message) and enlarge(url).
export function bubble(message, speaker, on) {
  if (message.forum_topic_created) return el("p", { className: "service" }, `Topic “${message.forum_topic_created.name}”`);
  const act = (kind, details) => on.act(kind, { message_id: message.message_id, ...details });
  const isMine = message.from.id === speaker;
  const quoted = message.reply_to_message;
  const sent = new Date(message.date * 1000);
  const day = sent.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  const time = sent.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
  const button = (label, onclick) => el("button", { type: "button", onclick }, label);
  const actions = el("div", { className: "actions" },
    REACTIONS.map((emoji) => button(emoji, () => act("react", { emoji: message._reactions?.[speaker] === emoji ? null : emoji }))),
    button("Reply", () => on.reply(message)),
    isMine && message.text && button("Edit", () => on.edit(message)),
  );
  const body = el("div", { className: "bubble" },
    message.chat.type !== "private" && !isMine && el("div", { className: "sender" }, message.from.first_name),
    quoted && !quoted.forum_topic_created && el("div", { className: "quoted" }, summary(quoted)),
    attachment(message, on),
    message.poll && poll(message.poll, speaker, act),
    message._html && rich(message._html),
    (message.text ?? message.caption) && formatted(message.text ?? message.caption, message.entities ?? message.caption_entities),
    Object.values(message._reactions ?? {}).map((emoji) => emoji && el("span", { className: "reaction" }, emoji)),
    el("div", { className: "meta" }, message.edit_date && !message.from.is_bot ? `edited ${time}` : time, actions),
  );
  const rows = (message.reply_markup?.inline_keyboard ?? []).map((row) => el("div", { className: "row" },
    row.map((key) => (key.url ? link(key.url, `${key.text} ↗`) : button(key.text, () => act("press", { data: key.callback_data }))))));
  return el("div", { className: `message ${isMine ? "mine" : "theirs"}` }, body, rows);
}

function attachment({ photo, document: file, voice }, on) {
  if (photo) {
    const largest = photo.at(-1);
    const picture = el("img", { className: "photo", src: fileUrl(largest), width: largest.width, height: largest.height, alt: "Photo" });
    return el("button", { type: "button", className: "enlarge", title: "Enlarge", onclick: () => on.enlarge(fileUrl(largest)) }, picture);
  }
  if (voice) return el("audio", { controls: true, src: fileUrl(voice) });
  return file && el("a", { className: "file", href: fileUrl(file), download: file.file_name }, `📄 ${file.file_name} `, el("small", {}, size(file.file_size)));
}

function poll({ question, options, is_closed, allows_multiple_answers, _votes }, speaker, act) {
  const chosen = _votes?.[speaker] ?? [];
  const toggled = (index) => (chosen.includes(index) ? chosen.filter((each) => each !== index) : [...(allows_multiple_answers ? chosen : []), index]);
  return el("div", {}, el("b", {}, question, is_closed && " (closed)"), options.map((option, index) =>
    el("button", { className: "option", disabled: is_closed, onclick: () => act("vote", { options: toggled(index) }) },
      el("span", {}, `${chosen.includes(index) ? "◉" : "○"} ${option.text}`), el("span", {}, option.voter_count))));
}
