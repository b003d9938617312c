// Buttons and forms. One tap has one effect: a second tap at the same spot is ignored, and a row that has been acted on
// keeps its place, so that no other comes under the finger.

const DOUBLE_TAP_MS = 600;
const DOUBLE_TAP_PIXELS = 24;
const ARRIVAL_MS = 30_000; // The API gives up on a request after this.

let toastTimer;
let lastTap = null;

function toast(text) {
  const node = fill(document.querySelector("#toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(node), 7000);
}

function ignoreSecondTap(event) {
  if (!event.detail) return; // A key pressed it.
  const isSoon = lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS;
  const isSecond = isSoon && Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < DOUBLE_TAP_PIXELS;
  if (isSecond && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastTap = event;
  }
}

document.querySelector("main").addEventListener("click", ignoreSecondTap, { capture: true });
document.querySelector("#toast").onclick = () => toast("");
addEventListener("input", () => { lastTap = null; });

/**
 * Runs a control's action, unless one of its group is running. A failure shows as a toast and leaves the page as it is,
 * so that nothing typed is lost.
 */
async function attempt(control, action) {
  const group = control.closest(".buttons") ?? control;
  if (group.ariaBusy === "true") return;
  group.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    toast(error.message);
  }
  group.ariaBusy = "false";
}

function button(label, action, look = "") {
  const node = el(`button.${look}`, { type: "button", onclick: () => attempt(node, action) }, label);
  return node;
}

function form(fields, label, action, ...beside) {
  const submit = el("button.main", label);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submit, action);
  };
  return el("form", { onsubmit }, fields, buttons(submit, beside));
}

const buttons = (...children) => el(".row.buttons", children);

/** Hides a group of buttons behind a word on what was done, without changing its size. */
function settle(group, outcome) {
  for (const each of group.querySelectorAll("button")) each.disabled = true;
  group.classList.add("settled");
  group.append(el(".outcome", outcome));
}

const newCall = (tool) => ({
  id: Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(""),
  tool, status: "running", sentAt: Date.now(),
});

/** Sends a call whose arguments are JSON text. Unless it is refused, it may be running, even if no answer comes. */
const startCall = ({ id, tool }, args) =>
  api("POST", "tools/execute", `{"id":"${id}","tool":${JSON.stringify(tool)},"args":${args},"wait":0}`)
    .catch((error) => (error instanceof SignedOut || error.status < 500) && Promise.reject(error));

/** Waits for a call's outcome, and goes on asking through a lost connection for as long as `isWanted`. */
async function outcomeOf(call, isWanted = () => true) {
  const { sentAt } = call;
  while (call.status === "running" && isWanted()) {
    try {
      call = await api("GET", `tools/calls/${call.id}`, { wait: 20 });
    } catch (error) {
      if (error instanceof SignedOut) throw error;
      if (error.status === 404 && Date.now() - sentAt > ARRIVAL_MS) throw new Error("That call never reached Dormouse, or is over a week old.");
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
  return call;
}
