async function accessView() {
  const { tokens } = await api("GET", "tokens");
  const [issued, made] = [list(tokens.map(tokenRow)), el(".stack", { hidden: true })];
  const name = el("input", { required: true, maxLength: 60, placeholder: "Backup script" });
  const days = chooser("Lasts", [[30, "30 days"], [365, "A year"], [0, "Until revoked"]], 30, () => {});
  const create = async () => {
    const created = await api("POST", "tokens", { name: name.value, days: Number(days.value) || null });
    name.value = "";
    made.hidden = false;
    made.prepend(el(".stack.secret",
      el("p", `This is the token “${created.name}”. Copy it now. It is not shown again.`),
      el("pre", { style: { userSelect: "all" } }, created.token),
      el("pre", `curl -H "Authorization: Bearer $TOKEN" ${location.origin}/api/metrics/tools`)));
    issued.append(tokenRow(created));
  };
  return el(".columns",
    el(".stack", card("New API token", el("p", "A token can read every chat and call any tool as you."),
      form([el("label", faint("Name"), name), el("label", faint("Lasts"), days)], "Create", create), made)),
    el(".stack", card("Who can get in", issued, faint("/dashboard revoke, in the chat, ends them all."))));
}

function tokenRow({ id, name, is_this: isThis, created_at: since, expires_at: until }) {
  const revoke = async () => {
    await api("DELETE", `tokens/${id}`).catch((error) => error.status === 404 || Promise.reject(error));
    if (!isThis) return settle(choices, "Revoked");
    localStorage.removeItem(SESSION);
    await render();
  };
  const choices = buttons(button(isThis ? "Sign out" : "Revoke", revoke, "danger"));
  return el("", el(".spread",
    el("", el("p", el("b", isThis ? "This browser" : name)), faint(`Since ${when(since)}`, until && `until ${when(until)}`)),
    choices));
}
