// The page's link to the stand-in: it follows its state, and posts what the person does.
import { $ } from "./text.js";

export let state = null;
const earliest = {}; // The first message to show, for each place that is scrolled further back than the latest ones.
let polling = new AbortController();
let awaitedPress = null;
let toastTimer = null;

export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { $("toast").hidden = true; }, 4000);
}

// The answer to a press can come before or after the post's own.
function showAnswerToPress() {
  if (!(awaitedPress in state.answers)) return;
  if (state.answers[awaitedPress]) toast(state.answers[awaitedPress]);
  awaitedPress = null;
}

// Resolves to whether it was done.
export async function post(action) {
  try {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(action) };
    const answer = await (await fetch("/chat/act", request)).json();
    if (answer.error) toast(`Not done: ${answer.error}`);
    awaitedPress = answer.callback_query?.id ?? awaitedPress;
    showAnswerToPress();
    return !answer.error;
  } catch {
    toast("Dormouse is not running. Start it again, and try once more.");
    return false;
  }
}

export function showFrom(place, messageId) {
  earliest[place.key] = messageId;
  polling.abort();
}

export async function follow(onChange) {
  for (let after = ""; ;) {
    polling = new AbortController();
    try {
      const response = await fetch(`/chat/state?${new URLSearchParams({ after, ...earliest })}`, { signal: polling.signal });
      state = { ...(await response.json()), fetchedAt: Date.now() };
    } catch {
      after = "";
      if (polling.signal.aborted) continue;
      $("status").textContent = "not running; waiting for it…";
      await new Promise((resolve) => setTimeout(resolve, 1000));
      continue;
    }
    after = state.version;
    onChange();
    showAnswerToPress();
  }
}
