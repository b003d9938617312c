async function connectionsView() {
  const { accounts, servers } = await api("GET", "connections");
  return el(".columns",
    el(".stack", card("Your mail and calendars", list(accounts.map(accountRow), "None is connected."),
      hint("In the chat, /connect adds one, and /disconnect removes one."))),
    el(".stack", card("Other services (MCP servers)", list(servers.map(serverRow), "None is connected."),
      hint("In the chat, /mcp adds, checks and removes them, and /permissions says when they ask."))));
}

function accountRow({ name, kind, host, is_read_only: isReadOnly }) {
  return el("", el(".spread", el("b", name), tag("", kind)), faint(host, isReadOnly && "read-only"));
}

function serverRow({ name, state, reason, tools, asks, checked_at: checkedAt }) {
  return el("",
    el(".spread", el("b", name), tag({ ready: "ok", off: "" }[state] ?? "failed", state)),
    faint(tools && count(tools, "tool"), asks, checkedAt && `checked ${when(checkedAt)}`),
    reason && el("p", capitalised(reason)));
}
