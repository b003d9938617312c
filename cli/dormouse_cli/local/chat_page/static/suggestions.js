// The list of commands, or the bot's name, that fits what is being typed.
import { here } from "./places.js";
import { state } from "./server.js";
import { $, el } from "./text.js";

let options = [];
let chosen = 0;
let isPicked = false; // Whether an arrow key has marked one.

function matches(typed) {
  if (/^\/\w*$/.test(typed)) {
    const begun = typed.slice(1).toLowerCase();
    return state.menus[here().chat.id].filter(({ command }) => command.startsWith(begun))
      .sort((a, b) => (b.command === begun) - (a.command === begun))
      .map(({ command, description }) => ({ label: `/${command}`, description, text: `/${command}`, isCommand: true }));
  }
  const mention = `@${state.bot.username}`, begun = /(?<!\S)@\w*$/.exec(typed);
  return begun && mention.startsWith(begun[0]) ? [{ label: mention, text: `${typed.slice(0, begun.index)}${mention} ` }] : [];
}

function show() {
  $("suggestions").replaceChildren(...options.map((option, index) =>
    el("button", { ariaCurrent: String(index === chosen), onclick: () => take(option) }, el("b", {}, option.label), el("span", {}, option.description))));
  $("suggestions").children[chosen]?.scrollIntoView({ block: "nearest" });
}

// A command is sent at once, as in Telegram. With Tab, or if several fit, it is only filled in.
function take({ text, isCommand }, { sends = isCommand } = {}) {
  $("text").value = isCommand && !sends ? `${text} ` : text;
  $("text").dispatchEvent(new Event("input"));
  $("text").focus();
  if (sends) $("composer").requestSubmit();
}

export function suggest(typed) {
  [options, chosen, isPicked] = [matches(typed), 0, false];
  show();
}

// Returns whether the list has used the key.
export function onKey({ key, shiftKey }) {
  if (!options.length || shiftKey) return false;
  const isMeant = isPicked || options.length === 1 || options[0].text === $("text").value.toLowerCase();
  const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[key];
  if (step !== undefined) [chosen, isPicked] = [(chosen + step) % options.length, true];
  else if (key === "Enter" && isMeant) take(options[chosen]);
  else if (key === "Enter" || key === "Tab") take(options[chosen], { sends: false });
  else if (key === "Escape") options = [];
  else return false;
  show();
  return true;
}
