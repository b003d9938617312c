async function turnsView({ conversation }) {
  const first = await api("GET", "turns", { conversation });
  const { conversations } = await api("GET", "conversations");
  const options = conversations.map(({ id, kind, name, at }) => [id, kind === "chat" ? name : `${name}, ${when(at)}`]);
  if (!options.some(([id]) => id === first.conversation)) options.unshift([first.conversation, conversation ? "This conversation" : "Your chat"]);
  const shown = el(".stack", first.turns.map((turn, place) => turnCard(turn, place === 0)));
  let before = first.before;
  const more = button("Earlier turns", async () => {
    const page = await api("GET", "turns", { conversation, before });
    shown.append(...page.turns.map((turn) => turnCard(turn, false)));
    more.hidden = !(before = page.before);
  });
  more.hidden = !before;
  return [
    el(".row", chooser("Conversation", options, first.conversation, (id) => go("turns", { conversation: id }))),
    first.turns.length || before ? shown : card("", el("p.empty", "There are no turns here.")),
    more,
  ];
}

function turnCard(turn, open) {
  const [first] = turn.events;
  const calls = turn.events.filter((each) => each.kind === "tool");
  const failed = calls.filter((each) => each.outcome === "error" || (each.outcome === "denied" && !each.approval)).length;
  const answers = new Set(calls.map((each) => each.approval).filter(Boolean));
  const ms = Math.max((turn.ended_at - turn.at) * 1000, 1);
  return el("details.card.turn", { open },
    el("summary",
      el(".spread", el("b.clip", first.kind === "input" ? first.text || first.name : first.name), faint(when(turn.at))),
      el(".row", faint(took(ms), calls.length && count(calls.length, "tool call"), dollars(turn.cost_usd)),
        failed && tag("failed", `${failed} failed`), [...answers].map((each) => tag(each, approvalWords(each))), turn.is_open && tag("running"))),
    turn.events.map((each) => timelineRow(each, track(each.ms / ms, ((each.at - turn.at) * 1000) / ms))));
}

const approvalWords = (state) => (state === "waiting" ? "waits for approval" : state);

function timelineRow({ kind, name, text, ms, outcome, approval, tokens, arguments: given, cost_usd: cost }, bar) {
  const { input, cache_read: cached, cache_write: written, output } = tokens ?? {};
  const gist = kind === "tool" ? given : text || (tokens && `${count(input + cached + written, "token")} in, ${output} out`) || (cost && dollars(cost));
  const isOdd = outcome && !["ok", "end_turn", "tool_use", approval, approval && "asked"].includes(outcome);
  return el(`details.moment.${kind}`,
    el("summary",
      el(".row", el("b.clip", kind === "model" ? "Model" : name), approval && tag(approval, approvalWords(approval)), isOdd && tag(outcome)),
      el(kind === "input" || kind === "reply" ? "span.clip" : "span.clip.faint", gist),
      bar, faint(ms && took(ms))),
    el(".stack",
      given && el("pre", given),
      text && el(kind === "tool" ? "pre" : "p.text", text),
      faint(kind === "model" && name, ...(tokens ? [`${input} in`, `${cached} from the cache`, `${written} into it`, `${output} out`] : []), cost && dollars(cost))));
}
