const CALLS = "dormouse-calls"; // This tab's calls, so that one is still there after a reload or a look at another section.
const keptCalls = () => JSON.parse(sessionStorage.getItem(CALLS) ?? "[]");
const keepCalls = (calls) => sessionStorage.setItem(CALLS, JSON.stringify(calls));

async function toolsView() {
  const { tools } = await api("GET", "tools");
  const [use, fields, results] = [el(".stack"), el(".stack"), el(".stack.result")];
  const showUse = async () => {
    const metrics = await api("GET", "metrics/tools");
    const { events } = await api("GET", "audit", { limit: 20 });
    fill(use, card("The last 30 days", metricsTable(metrics)), events.length && card("Latest calls", list(events.map(eventRow))));
  };
  const rendering = renderings;
  const follow = async (begun) => {
    const box = fill(el("section.card"), callResult(begun));
    results.prepend(box);
    const call = await outcomeOf(begun, () => rendering === renderings)
      .catch((error) => ({ ...begun, status: "unknown", result: error.message }));
    if (call.status === "running") return;
    fill(box, callResult(call)).classList.add("ended");
    keepCalls(keptCalls().map((each) => (each.id === call.id ? { ...each, hasEnded: true } : each)));
  };
  const run = async (tool, args) => {
    const call = newCall(tool);
    keepCalls([...keptCalls().filter((each) => !each.hasEnded), call]);
    try {
      await startCall(call, args);
    } catch (error) {
      keepCalls(keptCalls().filter((each) => each.id !== call.id));
      throw error;
    }
    for (const ended of results.querySelectorAll(".ended")) ended.remove();
    await follow(call);
    await showUse();
  };
  const forms = {};
  const choose = (name) => fill(fields, name && (forms[name] ??= callForm(tools.find((tool) => tool.name === name), run)));
  await showUse();
  for (const call of keptCalls()) follow(call);
  const options = [["", "Choose a tool…"], ...tools.map(({ name }) => [name, name])];
  return el(".columns", el(".stack", card("Call a tool", chooser("Tool", options, "", choose), fields), results), use);
}

function callResult({ tool, status, result, truncated, images = [] }) {
  return [
    el(".row", el("b", tool), tag(status), truncated && faint("It was too large to show whole.")),
    result && el("pre", result),
    images.map(({ media_type: type, data }) => el("img", { src: `data:${type};base64,${data}`, alt: "The result" })),
  ];
}

function metricsTable(metrics) {
  const rows = Object.entries(metrics).sort(([, a], [, b]) => b.calls - a.calls);
  if (!rows.length) return el("p.empty", "No tool has been called.");
  const row = (kind, cells) => el("tr", cells.map((text, place) => el(place > 3 ? `${kind}.wide` : kind, String(text))));
  return el("table", row("th", ["Tool", "Calls", "Failed", "Mean", "95%", "Denied"]),
    rows.map(([name, { calls, failures, denied, avg_duration_ms: mean, p95_duration_ms: slow }]) =>
      row("td", [name, calls, failures, calls ? took(mean) : "–", calls ? took(slow) : "–", denied])));
}

function eventRow({ tool, outcome, name, at, arguments: given, result }) {
  return el("details",
    el("summary.spread", el(".row", tool, tag(outcome)), faint(when(at))),
    el(".stack", faint(`For ${name}`), el("pre", given), result && el("pre", result)));
}

function callForm(tool, run) {
  const { properties = {}, required = [] } = tool.input_schema;
  const fields = Object.entries(properties).map(([name, schema]) => field(name, schema, required.includes(name)));
  // Joined as text, since a number that went through JavaScript could lose digits.
  const args = () => `{${fields.map(({ json }) => json()).filter(Boolean).join(",")}}`;
  return [
    el("p.text", tool.description),
    form(fields.map(({ node }) => node), "Run", () => run(tool.name, args()), faint(`It runs as you, and is ${tool.effect}.`)),
  ];
}

/** Builds a parameter's input: text for a string, a list for a few choices, else JSON. An empty one is not sent. */
function field(name, given, required) {
  const kinds = (given.anyOf ?? [given]).filter((each) => each.type !== "null");
  const schema = kinds.length === 1 ? kinds[0] : {};
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  const isText = schema.type === "string" && !choices;
  const isLine = isText ? schema.maxLength <= 500 : ["integer", "number"].includes(schema.type);
  const placeholder = given.default == null ? (isText || isLine ? "" : "JSON") : String(given.default);
  const input = choices
    ? el("select", { required }, el("option", { value: "" }), choices.map((each) => el("option", { value: JSON.stringify(each) }, String(each))))
    : el(isLine ? "input" : "textarea", { required, placeholder, rows: 2, autocapitalize: "off" });
  const json = () => {
    if (input.value === "") return "";
    try {
      if (!isText) JSON.parse(input.value);
    } catch {
      throw new Error(`${name}: that is not ${isLine ? "a number" : "JSON"}.`);
    }
    return `${JSON.stringify(name)}:${isText ? JSON.stringify(input.value) : input.value}`;
  };
  return { json, node: el("label", el("span", name, " ", faint(!required && "optional", given.description)), input) };
}
