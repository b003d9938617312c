const CHOICES = { once: "Approve", task: "Allow for this task", always: "Always", deny: "Deny" };

async function approvalsView() {
  const { waiting, approvals } = await countWaiting();
  if (!waiting) return card("", el("p.empty", "Nothing waits for your approval."));
  return [approvals.map(requestCard), waiting > approvals.length && faint(`${waiting - approvals.length} more follow these.`)];
}

async function countWaiting() {
  const answer = await api("GET", "approvals");
  fill(document.querySelector('nav [href="#approvals"]'), "Approvals", answer.waiting && el("b", answer.waiting));
  return answer;
}

function requestCard(request) {
  const answer = async (choice) => {
    const { result } = await api("POST", `approvals/${request.id}`, { choice });
    await render();
    toast(result);
  };
  const covers = { task: request.covers, always: request.always_covers };
  return card(request.sentences[0],
    request.sentences.slice(1).map((sentence) => el("h2", sentence)),
    faint(`For ${request.name}`, request.chat_id < 0 && `in the group ${request.chat_name}`, `asked ${when(request.asked_at)}`, `expires ${when(request.expires_at)}`),
    request.calls.map(({ action }) => el("pre", action)),
    request.reasons.map((reason) => el("p", `Why I ask: ${reason}`)),
    faint(request.choices.filter((choice) => covers[choice]).map((choice) => `“${CHOICES[choice]}” covers ${covers[choice]}.`).join(" ")),
    el(".row",
      request.choices.map((choice) => button(CHOICES[choice], () => answer(choice), { once: "main", deny: "danger" }[choice])),
      el("a", { href: address("turns", { conversation: request.conversation }) }, "What led to it")));
}
