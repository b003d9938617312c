async function memoryView({ chat, path, folder }) {
  if (path || folder !== undefined) {
    const file = path ? await api("GET", "memory/file", { path }) : { path: folder };
    const onCreated = (saved) => history.replaceState(null, "", address("memory", { chat, path: saved.path }));
    const onDeleted = () => go("memory", { chat });
    return [el("a", { href: address("memory", { chat }) }, "‹ All files"), editor(file, { isNamedHere: !path, onCreated, onDeleted })];
  }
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
