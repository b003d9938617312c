// The chats and topics that the page has a tab for. The open one is in the address, so that a reload stays there.
import { post, state } from "./server.js";
import { $ } from "./text.js";

export function places() {
  const place = (chat, thread, name) => ({ chat, thread, name, key: `${chat.id}:${thread ?? 0}` });
  return state.chats.flatMap((chat) => [
    place(chat, null, chat.first_name ?? chat.title),
    ...Object.entries(chat._topics ?? {}).map(([id, topic]) => place(chat, Number(id), `# ${topic.name}`)),
  ]);
}

export const here = () => places().find(({ key }) => `#${key}` === location.hash) ?? places()[0];
export const open = (place) => history.replaceState(null, "", `#${place.key}`);
export const speaker = () => (here().chat.type === "private" ? here().chat.id : Number($("speaker").value));
export const messagesOf = ({ chat, thread }) => chat.messages.filter((message) => (message.message_thread_id ?? null) === thread);

// Returns a function that acts as the person who writes now, in the place that is open now.
export function actor() {
  const origin = { user_id: speaker(), chat_id: here().chat.id, thread_id: here().thread };
  return (kind, details = {}) => post({ kind, ...origin, ...details });
}
