const VIEWS = new Map(Object.entries({
  spending: spendingView, turns: turnsView, approvals: approvalsView, reminders: remindersView,
  memory: memoryView, profile: profileView, lists: listsView, people: peopleView,
  connections: connectionsView, skills: skillsView, tools: toolsView, access: accessView,
}));
const [main, nav] = ["main", "nav"].map((name) => document.querySelector(name));
let renderings = 0;

const mayLeave = () => !hasUnsavedText() || confirm("Discard what you have not saved?");
const welcome = (title, ...children) => el(".card.welcome", el("h2", title), children);

/** Returns the sign-in card. Signing in takes a click, so that a link preview or a scanner does not use up the link. */
function signInView(ticket) {
  const signIn = async () => {
    localStorage.setItem(SESSION, (await api("POST", "session", { ticket })).token);
    history.replaceState(null, "", "#spending");
    await render();
  };
  return welcome("Welcome back", el("p", "This link signs in one browser, for twelve hours."), button("Sign in", signIn, "main"));
}

async function render() {
  const [place, search] = location.hash.slice(1).split("?");
  const name = VIEWS.has(place) ? place : "spending";
  const ticket = place.match(/^sign-in\/(.+)/)?.[1];
  const mine = ++renderings;
  let content, isSignedIn = !ticket;
  Object.assign(main, { ariaBusy: "true", inert: true }); // What is typed or tapped now would be lost.
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  try {
    content = ticket ? signInView(ticket) : await VIEWS.get(name)(Object.fromEntries(new URLSearchParams(search)));
  } catch (error) {
    isSignedIn = !(error instanceof SignedOut);
    content = isSignedIn
      ? welcome("That did not work", el("p", { role: "alert" }, error.message), button("Try again", render))
      : welcome("You are signed out", el("p", "Send /dashboard to the bot, and open the link that it answers with."));
  }
  if (mine !== renderings) return;
  Object.assign(fill(main, content), { ariaBusy: "false", inert: false });
  nav.hidden = !isSignedIn;
  if (isSignedIn && name !== "approvals") countWaiting().catch(() => {}); // Only the badge is at stake.
}

document.querySelector("h1 img").src = document.querySelector("link[rel=icon]").href;
fill(nav, [...VIEWS.keys()].map((name) => el("a", { href: `#${name}` }, capitalised(name)))).hidden = true;
nav.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && mayLeave() && render());
addEventListener("hashchange", (event) => (mayLeave() ? render() : history.replaceState(null, "", event.oldURL)));
addEventListener("beforeunload", (event) => hasUnsavedText() && event.preventDefault());
render();
