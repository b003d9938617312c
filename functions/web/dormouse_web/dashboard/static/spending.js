const SHARES_SHOWN = 8;

async function spendingView({ month }) {
  const spent = await api("GET", "spending", { month });
  const isNow = spent.today.startsWith(spent.month);
  const [year, number] = spent.month.split("-").map(Number);
  const title = new Date(year, number - 1).toLocaleString([], { month: "long", year: "numeric" });
  const turn = (by) => go("spending", { month: new Date(Date.UTC(year, number - 1 + by)).toISOString().slice(0, 7) });
  const { input = 0, cache_read: cached = 0, cache_write: written = 0, output = 0 } = spent.tokens;
  const prompt = input + cached + written;
  const short = (n) => n.toLocaleString([], { notation: "compact" });
  return [
    el(".spread", el("h2", title), el(".row",
      Object.assign(button("‹", () => turn(-1)), { ariaLabel: "Earlier month" }),
      Object.assign(button("›", () => turn(1)), { ariaLabel: "Later month", disabled: isNow }))),
    el(".figures",
      isNow && figure("Today", spent.by_day[spent.today], spent.daily_cap_usd),
      figure(isNow ? "This month" : "In all", spent.total_usd, isNow ? spent.monthly_cap_usd : null),
      el(".card.wide", faint("Tokens"), el("b", short(prompt + output)), track(cached / prompt),
        faint(`${Math.round((100 * cached) / prompt) || 0}% of the input came from the cache`))),
    dayChart(spent),
    el(".columns",
      card("By chat and job", shares(spent.by_account, spent.names)),
      card("By purpose", shares(spent.by_purpose, { cache_renewals: "keeping the cache warm" }))),
    spent.estimated_usd > 0 && faint(`${dollars(spent.estimated_usd)} is estimated, for calls under way or cut off.`),
  ];
}

function figure(label, amount, cap) {
  const meter = track(cap ? amount / cap : 1);
  meter.classList.toggle("high", amount >= cap * 0.8);
  return el(".card", faint(label), el("b", dollars(amount)), cap !== null && [meter, faint(`of ${dollars(cap)}`)]);
}

function dayChart({ by_day: days, today }) {
  const highest = Math.max(...Object.values(days), 0.02);
  const unit = 10 ** Math.floor(Math.log10(highest));
  const top = [1, 2, 3, 4, 6, 8, 10].map((n) => n * unit).find((n) => n >= highest);
  const reading = faint();
  const bars = Object.entries(days).map(([day, amount], place) => {
    const text = `${new Date(`${day}T12:00`).toLocaleString([], { weekday: "short", month: "short", day: "numeric" })}: ${dollars(amount)}`;
    const read = () => fill(reading, text);
    if (day === today) read();
    return el(day === today ? ".day.today" : ".day",
      { role: "img", ariaLabel: text, tabIndex: amount ? 0 : -1, onpointerenter: read, onfocus: read },
      el("", { style: { height: percent(amount / top), minHeight: amount ? "2px" : "0" } }),
      (place === 0 || place % 5 === 4) && faint(place + 1));
  });
  return card("", el(".spread", el("h2", "By day"), reading),
    el(".chart", el(".scale", [top, top / 2, 0].map((n) => faint(dollars(n)))), el(".days", bars)));
}

function shares(amounts, names) {
  const rows = Object.entries(amounts).filter(([, amount]) => amount).map(([id, amount]) => [names[id] ?? id, amount]);
  const rest = rows.splice(SHARES_SHOWN);
  if (rest.length) rows.push([count(rest.length, "other"), rest.reduce((sum, [, amount]) => sum + amount, 0)]);
  const most = Math.max(...rows.map(([, amount]) => amount));
  if (!rows.length) return el("p.empty", "Nothing was spent.");
  return rows.map(([name, amount]) =>
    el(".share", el(".spread", el("span.clip", { title: name }, name), el("b", dollars(amount))), track(amount / most)));
}
