const POLICIES = {
  owner_only: "The bot serves only you.",
  allowlist: "The bot serves the people and groups on this page.",
  open: "The bot serves anyone whom you have not denied, not only those on this page.",
};

async function peopleView() {
  const { policy, people, groups } = await api("GET", "people");
  return [
    el("p", POLICIES[policy]),
    el(".columns",
      el(".stack", card("People", list(people.map(personRow)),
        hint("In the chat, /invite makes a link for someone new, /people changes a name, and /budget a cap."))),
      el(".stack", card("Groups", list(groups.map(groupRow), "There are none. Add the bot to a group, and it asks you.")))),
  ];
}

function personRow({ id, name, role, is_private: isPrivate, caps }) {
  const spent = ({ spent_usd: amount, cap_usd: cap }, period) => `${dollars(amount)} of ${dollars(cap)} ${period}`;
  return el("",
    el(".spread", el("b", name), tag("", role === "owner" ? "you" : `user ${id}`)),
    caps && faint(spent(caps.day, "today"), spent(caps.month, "this month")),
    isPrivate ? faint("Their chat is private to them.") : chatLinks(id));
}

const groupRow = ({ id, name }) => el("", el("b", name), chatLinks(id));
const chatLinks = (id) => el(".row",
  el("a", { href: address("turns", { conversation: `${id}:0` }) }, "Turns"), el("a", { href: address("memory", { chat: id }) }, "Memory"));
