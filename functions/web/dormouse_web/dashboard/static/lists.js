async function listsView() {
  const { lists } = await api("GET", "lists");
  if (!lists.length) return card("", el("p.empty", "There are no lists. To start one, tell the bot: “Put milk on the shopping list.”"));
  return el(".columns", lists.map((each) => el(".stack", listCard(each))));
}

/** Changes a list with its tool, which also brings the list's messages in the chats up to date. */
async function changeList(tool, args) {
  const call = newCall(tool);
  await startCall(call, JSON.stringify(args));
  const { status, result } = await outcomeOf(call);
  if (status !== "ok") throw new Error(result);
}

function listCard({ name, items, shared_with: others }) {
  const rows = el(".items");
  const show = (now) => fill(rows, now.length ? now.map((item) => listItem(name, item)) : el("p.empty", "It is empty."));
  const changeAndShow = async (tool, args) => {
    await changeList(tool, { list: name, ...args });
    show((await api("GET", "lists")).lists.find((each) => each.name === name)?.items ?? []);
  };
  const input = el("input", { required: true, maxLength: 200, ariaLabel: `New item for ${name}`, placeholder: "New item" });
  const add = async () => {
    const typed = input.value;
    await changeAndShow("list_add", { items: [typed] });
    if (input.value === typed) input.value = "";
  };
  show(items);
  return card(name, others.length && faint(`Shared with ${others.join(", ")}`),
    form(input, "Add", add, button("Clear ticked", () => changeAndShow("list_update", { clear_ticked: true }))), rows);
}

function listItem(list, { text, is_done: isDone }) {
  const box = button(text, async () => {
    await changeList("list_update", { list, [isDone ? "untick" : "tick"]: [text] });
    box.ariaChecked = String(isDone = !isDone);
  }, "item");
  return Object.assign(box, { role: "checkbox", ariaChecked: String(isDone) });
}
