const SHARES_SHOWN = 8;
const SHARES = { chat: "By chat", job: "By job", person: "By person", model: "By model", purpose: "By purpose" };

const dayName = (day) => new Date(`${day}T12:00`).toLocaleString([], { weekday: "short", month: "short", day: "numeric" });

async function spendingView({ month, day }) {
  const spent = await api("GET", "spending", { month, day });
  const isNow = spent.today.startsWith(spent.month);
  const [year, number] = spent.month.split("-").map(Number);
  const title = new Date(year, number - 1).toLocaleString([], { month: "long", year: "numeric" });
  const arrow = (sign, by, ariaLabel) => el("a.arrow",
    { ariaLabel, href: address("spending", { month: new Date(Date.UTC(year, number - 1 + by)).toISOString().slice(0, 7) }) }, sign);
  const days = Object.keys(spent.by_day).filter((each) => each <= spent.today).reverse();
  const choices = [["", "The whole month"], ...days.map((each) => [each, each === spent.today ? "Today" : dayName(each)])];
  const shownDay = day ?? (isNow ? spent.today : null);
  return [
    el(".spread", el("h2", title), el(".row", arrow("‹", -1, "Earlier month"), !isNow && arrow("›", 1, "Later month"))),
    el(".figures",
      shownDay && figure(shownDay === spent.today ? "Today" : dayName(shownDay), spent.day_usd ?? spent.by_day[shownDay],
        shownDay === spent.today ? spent.daily_cap_usd : null, address("spending", { day: shownDay })),
      figure(isNow ? "This month" : "The whole month", spent.total_usd, isNow ? spent.monthly_cap_usd : null, address("spending", { month: spent.month })),
      tokensFigure(spent.tokens, day ? `Tokens on ${dayName(day)}` : "Tokens in the month")),
    dayChart(spent),
    el(".spread", el("h2", day ? `Spent on ${dayName(day)}` : `Spent in ${title}`),
      chooser("Day", choices, day ?? "", (chosen) => go("spending", chosen ? { day: chosen } : { month: spent.month }))),
    el(".columns", Object.entries(SHARES).map(([key, heading]) => card(heading, shares(spent.shares[key])))),
    spent.estimated_usd > 0 && faint(`A further ${dollars(spent.estimated_usd)} is estimated, for calls under way or cut off.`),
  ];
}

function figure(label, amount, cap, href) {
  const meter = track(cap ? amount / cap : 1);
  meter.classList.toggle("high", amount >= cap * 0.8);
  return el("a.card", { href }, faint(label), el("b", dollars(amount)), cap !== null && [meter, faint(`of ${dollars(cap)}`)]);
}

const promptTokens = ({ input = 0, cache_read: cached = 0, cache_write: written = 0 }) => input + cached + written;
const cacheShare = (tokens) => tokens.cache_read / promptTokens(tokens) || 0;
const cacheNote = (tokens) => `${Math.round(100 * cacheShare(tokens))}% of the input came from the cache`;

function tokensFigure(tokens, label) {
  const all = (promptTokens(tokens) + (tokens.output ?? 0)).toLocaleString([], { notation: "compact" });
  return el(".card", faint(label), el("b", all), track(cacheShare(tokens)), faint(cacheNote(tokens)));
}

function dayChart({ by_day: days, today, day: chosen }) {
  const highest = Math.max(...Object.values(days), 0.02);
  const unit = 10 ** Math.floor(Math.log10(highest));
  const top = [1, 2, 3, 4, 6, 8, 10].map((n) => n * unit).find((n) => n >= highest);
  const reading = faint();
  const bars = Object.entries(days).map(([day, amount], place) => {
    const text = `${dayName(day)}: ${dollars(amount)}`;
    const read = () => fill(reading, text);
    const isMarked = day === (chosen ?? today);
    if (isMarked) read();
    return el(isMarked ? "a.day.marked" : "a.day",
      { ...(day <= today && { href: address("spending", { day }) }), ariaLabel: text, tabIndex: amount ? 0 : -1, onpointerenter: read, onfocus: read },
      el("", { style: { height: percent(amount / top), minHeight: amount ? "2px" : "0" } }),
      (place === 0 || place % 5 === 4) && faint(place + 1));
  });
  return card("", el(".spread", el("h2", "By day"), reading),
    el(".chart", el(".scale", [top, top / 2, 0].map((n) => faint(dollars(n)))), el(".days", bars)));
}

function shares(all) {
  const rows = all.filter(({ usd }) => usd);
  if (!rows.length) return el("p.empty", "Nothing was spent.");
  const share = ({ name, usd, tokens = {} }) => el(".share",
    el(".spread", el("span", name), el("b", dollars(usd))), track(usd / rows[0].usd), promptTokens(tokens) && faint(cacheNote(tokens)));
  const rest = rows.length > SHARES_SHOWN + 1 ? rows.slice(SHARES_SHOWN) : [];
  return [
    rows.slice(0, rows.length - rest.length).map(share),
    rest.length && el("details",
      el("summary.spread", el("a", count(rest.length, "other")), el("b", dollars(rest.reduce((sum, { usd }) => sum + usd, 0)))),
      el(".stack", rest.map(share))),
  ];
}
