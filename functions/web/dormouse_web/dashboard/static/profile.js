const SETTINGS = {
  name: ["Name", "As in Telegram"],
  timezone: ["Time zone", "Not set, so UTC"],
  language: ["Language", "The one you write in"],
  answer_length: ["Answers", "Of normal length"],
  quiet_hours: ["Quiet hours", "None"],
};

async function profileView() {
  const profile = await api("GET", "profile");
  const settings = Object.entries(SETTINGS).map(([key, [label, usual]]) =>
    el(".spread", faint(label), el("span", profile[key] ?? usual, profile.until[key] && `, until ${when(profile.until[key])}`)));
  return el(".columns",
    el(".stack", editor(await storedFile(profile.path), { title: "What the bot always knows about you" })),
    el(".stack", card("Your settings", settings, hint("To change one, tell the bot, as in “I have moved to Lisbon”."))));
}
