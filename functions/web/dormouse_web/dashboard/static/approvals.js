const CHOICES = { once: "Approve", task: "Allow for this task", always: "Always", deny: "Deny" };

async function approvalsView() {
  const { waiting, approvals } = await countWaiting();
  if (!waiting) return card("", el("p.empty", "Nothing waits for your approval."));
  const more = waiting - approvals.length;
  return [approvals.map(requestCard), more && el(".row", faint(`${count(more, "more request")} after these.`), button("Refresh", render))];
}

async function countWaiting() {
  const answer = await api("GET", "approvals");
  fill(document.querySelector('nav [href="#approvals"]'), "Approvals", answer.waiting && el("b", answer.waiting));
  return answer;
}

function requestCard(request) {
  const answer = async (choice) => {
    try {
      toast((await api("POST", `approvals/${request.id}`, { choice })).result);
      settle(choices, choice === "deny" ? "Denied" : "Approved");
    } catch (error) {
      if (!(error instanceof Refusal) || (await countWaiting()).approvals.some(({ id }) => id === request.id)) throw error;
      settle(choices, error.message); // It was answered elsewhere, or has expired.
    }
    await countWaiting();
  };
  const looks = { once: "main", deny: "danger" };
  const choices = buttons(request.choices.map((choice) => button(CHOICES[choice], () => answer(choice), looks[choice])));
  const covers = { task: request.covers, always: request.always_covers };
  return card("",
    request.sentences.map((sentence, place) => [el("h2", sentence), requestDetails(request.details[place])]),
    faint(`For ${request.name}`, request.chat_id < 0 && `in the group ${request.chat_name}`, `asked ${when(request.asked_at)}`, `expires ${when(request.expires_at)}`),
    request.reasons.map((reason) => el("p", `Why I ask: ${reason}`)),
    request.choices.filter((choice) => covers[choice]).map((choice) => hint(`“${CHOICES[choice]}” covers ${covers[choice]}.`)),
    choices,
    el("details", el("summary", el("a", "The exact call")), el(".stack", request.calls.map(({ action }) => el("pre", action)))),
    el("a", { href: address("turns", { conversation: request.conversation }) }, "What led to it"));
}

function requestDetails({ notes, values }) {
  return [
    notes.map((note) => el("p", `→ ${note}`)),
    values.map(({ label, text }) => el("", faint(label), el("p.text.quoted", text))),
  ];
}
