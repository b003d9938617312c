async function skillsView({ name }) {
  if (name) return skillView(await api("GET", `skills/${encodeURIComponent(name)}`));
  const { skills } = await api("GET", "skills");
  const row = ({ name, description, is_on: isOn }) => el("a", { href: address("skills", { name }) },
    el(".spread", el("b", name), !isOn && tag("paused", "off")), faint(description));
  return [
    card("Your skills", list(skills.filter((each) => !each.is_built_in).map(row), "You have none yet."),
      hint("In the chat, /skills installs one from a link, and turns any on or off.")),
    card("Built in", list(skills.filter((each) => each.is_built_in).map(row))),
  ];
}

function skillView({ name, version, text, files }) {
  return [
    el("a", { href: address("skills") }, "‹ All skills"),
    card(name, faint(version ? `Version ${version}` : "Built in"), el("pre", text), files.length && hint(`Other files: ${files.join(", ")}`)),
  ];
}
