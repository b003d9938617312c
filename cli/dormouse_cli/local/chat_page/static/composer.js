// The box to write in. Each place has its own draft, whose text lasts through a reload.
import { summary } from "./message.js";
import { actor, here } from "./places.js";
import { record } from "./recorder.js";
import { state, toast } from "./server.js";
import { onKey, suggest } from "./suggestions.js";
import { $, el } from "./text.js";

const MAX_UPLOAD_BYTES = 50e6;
const MAX_FILES = 100;
const EMPTY = { text: "", files: [], asFiles: false, replyTo: null, editing: null };

const drafts = new Map();
let endRecording = null; // While the microphone is on: takes whether to send what it heard.

const draftOf = (key) => drafts.get(key) ?? { ...EMPTY, text: sessionStorage.getItem(`draft:${key}`) ?? "" };
const draft = () => draftOf(here().key);

function store(key, changes) {
  const next = { ...draftOf(key), ...changes };
  drafts.set(key, next);
  sessionStorage.setItem(`draft:${key}`, next.editing ? next.editing.textBefore : next.text);
}

function change(changes, key = here().key) {
  store(key, changes);
  if (key === here().key) showDraft();
}

export function showDraft() {
  const { text, files, asFiles, replyTo, editing } = draft();
  const chip = (label, changes) => el("button", { onclick: () => change(changes) }, `${label.slice(0, 50)} ✕`);
  const box = el("input", { type: "checkbox", checked: asFiles, onchange: () => change({ asFiles: box.checked }) });
  $("chips").replaceChildren(...[
    replyTo && chip(`Reply to: ${summary(replyTo)}`, { replyTo: null }),
    editing && chip("Editing", { editing: null, text: editing.textBefore }),
    ...files.map((file) => chip(file.name, { files: files.filter((each) => each !== file) })),
    files.some((file) => file.type.startsWith("image/")) && el("label", { title: "Whole, and not compressed" }, box, " Send as file"),
  ].filter(Boolean));
  if ($("text").value !== text) $("text").value = text;
  suggest(text);
  $("text").focus();
}

const textWithoutEdit = () => draft().editing?.textBefore ?? draft().text;
export const reply = (message) => change({ replyTo: message, editing: null, text: textWithoutEdit() });
export const edit = (message) => change({ editing: { id: message.message_id, textBefore: textWithoutEdit() }, text: message.text });

function attach(added) {
  const files = [...draft().files, ...added];
  if (files.length > MAX_FILES) return toast(`Nothing was attached: send ${MAX_FILES} files at most at a time.`);
  change({ files, editing: null, text: textWithoutEdit() });
}

const encoded = (file) => new Promise((resolve, reject) => {
  const onload = ({ target }) => resolve({ name: file.name, type: file.type, data: target.result.split("base64,")[1] ?? "" });
  const onerror = () => reject(new Error(`${file.name} cannot be read. It may be a folder, or have moved.`));
  Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(file);
});

async function deliver(act, { text, files, asFiles, replyTo, editing }) {
  if (editing) return act("edit", { message_id: editing.id, text: text.trim() });
  try {
    return await act("send", { text: text.trim(), reply_to: replyTo?.message_id, as_files: asFiles, files: await Promise.all(files.map(encoded)) });
  } catch (error) {
    toast(`Not done: ${error.message}`);
    return false;
  }
}

async function send() {
  const sending = draft(), { key } = here();
  if (!sending.text.trim() && (sending.editing || !sending.files.length)) return;
  if (sending.files.reduce((sum, file) => sum + file.size, 0) > MAX_UPLOAD_BYTES) return toast("Send 50 MB at most at a time.");
  change(sending.editing ? { editing: null, text: sending.editing.textBefore } : EMPTY);
  if (!sending.editing) $("scroller").scrollTop = $("scroller").scrollHeight;
  if (await deliver(actor(), sending)) return;
  const since = draftOf(key);
  change(sending.editing ? sending : { ...sending, text: sending.text + since.text, files: [...sending.files, ...since.files] }, key);
}

async function toggleRecording() {
  if (endRecording) return endRecording(true);
  const act = actor(), { key } = here(), replyTo = draft().replyTo?.message_id;
  let isWanted = true;
  $("record").disabled = true;
  try {
    const stop = await record(async (file, seconds) => {
      endRecording = null;
      $("record").ariaPressed = "false";
      if (!isWanted || !file.size) return toast("Nothing was sent.");
      change({ replyTo: null }, key);
      $("scroller").scrollTop = $("scroller").scrollHeight;
      await act("voice", { reply_to: replyTo, file: await encoded(file), seconds });
    });
    endRecording = (sends) => { isWanted = sends; stop(); };
    $("record").ariaPressed = "true";
    toast("Recording. Press 🎤 again to send, or Esc to discard.");
  } catch {
    toast("There is no microphone, or this page may not use it.");
  }
  $("record").disabled = false;
}

// Takes over the box, with whatever was typed while the page was loading.
export function start() {
  change({ text: draft().text + $("text").value });
  $("text").oninput = () => { store(here().key, { text: $("text").value }); suggest($("text").value); };
  $("text").onkeydown = (event) => {
    if (event.isComposing) return;
    if (onKey(event)) event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey) { event.preventDefault(); send(); }
  };
  $("text").onpaste = (event) => event.clipboardData.files.length && attach(event.clipboardData.files);
  $("record").onclick = toggleRecording;
  $("attach").onclick = () => $("picker").click();
  $("picker").onchange = () => { attach($("picker").files); $("picker").value = ""; };
  document.addEventListener("keydown", (event) => event.key === "Escape" && endRecording?.(false));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => { event.preventDefault(); attach(event.dataTransfer.files); };
}

$("composer").onsubmit = (event) => { event.preventDefault(); if (state) send(); };
