const shortPath = (path) => path.replace(/^memories\//, "");
const outsideTag = (file) => file.outside && tag("outside", "outside content");
const profileNote = (file) => file.profile && el("p", faint(file.outside
  ? "This profile holds outside content. The model goes by its last trusted version until Trust is pressed in /memory."
  : "This profile is always in the prompt of its private chat."));

async function memoryView({ chat, path, folder }) {
  if (path) return editor(await api("GET", "memory/file", { path }), chat);
  if (folder !== undefined) return editor({ path: folder, content: "", earlier: [] }, chat);
  const memory = await api("GET", "memory", { chat });
  const files = card("");
  const show = (words) => fill(files, list(
    memory.files.filter((file) => `${file.path} ${file.description}`.toLowerCase().includes(words.toLowerCase())).map((file) =>
      el("a", { href: address("memory", { chat, path: file.path }) },
        el(".spread", el("b", shortPath(file.path)), faint(when(file.written_at))),
        el(".row", faint(file.description), outsideTag(file)))),
    words ? "No path or description has that." : "Nothing is remembered here yet."));
  show("");
  const isOwn = memory.chat === memory.chats[0].id;
  return [
    el(".row",
      memory.chats.length > 1 && chooser("Chat", memory.chats.map(({ id, name }) => [id, name]), memory.chat, (id) => go("memory", { chat: id })),
      el("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter", style: { flex: "1 1 100px" }, oninput: (event) => show(event.target.value) }),
      button("New file", () => go("memory", { chat, folder: isOwn ? "notes/" : `scopes/${memory.chat}/notes/` }))),
    files,
  ];
}

function editor(file, chat) {
  const { path, version } = file;
  const name = el("input", { value: path, required: true, autocapitalize: "off" });
  const text = el("textarea", { value: file.content, rows: 14, ariaLabel: "Content" });
  const shown = text.value; // A textarea turns every line end into \n.
  const changed = () => text.value !== shown;
  unsaved = changed;
  const done = async (news, then) => {
    unsaved = () => false;
    await then();
    toast(news);
  };
  const save = async () => {
    if (version && !changed()) return toast("Nothing has changed.");
    const content = file.content.includes("\r\n") ? text.value.replaceAll("\n", "\r\n") : text.value;
    const saved = await api("PUT", "memory/file", { path: name.value, content, version });
    await done("Saved.", () => (version ? render() : go("memory", { chat, path: saved.path })));
  };
  const forget = async () => {
    if (!confirm(`Delete ${shortPath(path)} and all its versions? This cannot be undone.`)) return;
    await api("DELETE", "memory/file", { path, version });
    await done("Deleted.", () => go("memory", { chat }));
  };
  const restore = async ({ number }) => {
    if (!mayLeave()) return;
    await api("POST", "memory/restore", { path, version, number });
    await done(`Version ${number} is back.`, render);
  };
  return [
    el("a", { href: address("memory", { chat }) }, "‹ All files"),
    card(version ? shortPath(path) : "New file",
      version && el(".row", faint(`Version ${file.number}`, when(file.written_at), count(file.size, "byte")), outsideTag(file)),
      profileNote(file),
      form([!version && el("label", faint("Path"), name), text], "Save", save, version && button("Delete", forget, "danger"))),
    file.earlier.length && card("Earlier versions", list(file.earlier.map((old) =>
      el("details",
        el("summary.spread", el("a", `Version ${old.number}`), faint(when(old.written_at), count(old.size, "byte"))),
        el(".stack", el("pre", old.content), el(".row", button(`Restore version ${old.number}`, () => restore(old)), outsideTag(old))))))),
  ];
}
