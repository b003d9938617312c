async function remindersView() {
  const { reminders } = await api("GET", "reminders");
  return card("", list(reminders.map(reminderRow), "There are no reminders. To set one, just tell the bot."));
}

function reminderRow(reminder) {
  const { id, mode, text, seed, creator, sender, is_own: isOwn, chat_id: chat, chat_name: chatName, failures } = reminder;
  const [words, state, due, past] = [el("b.text", seed ?? text), el("span.state"), el("p"), el(".stack", { hidden: true })];
  const change = async (verb) => {
    show(await api("POST", `reminders/${id}/${verb}`));
    if (verb === "cancel") settle(choices, "Cancelled");
  };
  // Each has a place of its own, so that a second tap on Pause cannot resume.
  const [pause, resume] = [button("Pause", () => change("pause")), button("Resume", () => change("resume"))];
  const show = (now) => {
    if (due.isConnected) due.style.minHeight = `${due.getBoundingClientRect().height}px`;
    fill(due, faint(nextTime(now) ?? capitalised(now.status), repetition(now)));
    fill(state, now.status === "paused" ? tag("paused") : tag("", `${mode === "task" ? "task" : "reminder"} ${id}`));
    pause.disabled = now.status !== "active";
    resume.disabled = now.status !== "paused";
  };
  const showRuns = async () => {
    const whole = await api("GET", `reminders/${id}/runs`);
    fill(past, !seed && whole.text !== text && el("p.text", whole.text), list(whole.runs.map(runRow), "It has not run yet."));
    past.hidden = !past.hidden;
  };
  const canPause = !sender && (reminder.cron || reminder.status === "paused");
  const choices = buttons(canPause && [pause, resume], button("Past runs", showRuns),
    !seed && button("Cancel", () => confirm(`Cancel this? ${text}`) && change("cancel"), "danger"));
  show(reminder);
  return el("", el(".spread", words, state), due,
    faint(sender ? `From ${sender}, for ${creator}` : !seed && `By ${isOwn ? "you" : creator}`, chat < 0 && `in ${chatName}`, failures && `${count(failures, "failure")} in a row`),
    choices, past);
}

function nextTime({ status, due, follows_calendar: followsCalendar, when: inWords }) {
  if (status !== "active") return null;
  return followsCalendar ? inWords : `Next: ${when(due, { weekday: "short", timeZoneName: "short" })}`;
}

/** Says how a reminder repeats. Its times of day are those of its own zone, which is named if it is not the browser's. */
function repetition({ repeats, zone, until, follows_calendar: followsCalendar }) {
  if (!repeats || followsCalendar) return null;
  const where = zone === Intl.DateTimeFormat().resolvedOptions().timeZone ? "" : ` (${zone})`;
  return `repeats ${repeats}${where}${until ? `, until ${when(until)}` : ""}`;
}

function runRow({ due, outcome, text, conversation }) {
  const link = conversation && outcome !== "skipped" && el("a", { href: address("turns", { conversation }) }, "Timeline");
  return el("", el(".row", when(due), tag(outcome), link), text && el("p.text.faint", text));
}
