// The editor of a memory file. It is never drawn anew, so what is typed during a request stays.

const shortPath = (path) => path.replace(/^memories\//, "").replace(/^scopes\/-?\d+\//, "");
const outsideTag = (file) => file.outside && tag("outside", "outside content");
const withPlainLineEnds = (text = "") => text.replace(/\r\n?/g, "\n"); // As a textarea has them.
const hasUnsavedText = () => [...document.querySelectorAll("textarea.edited")].some((each) => each.value !== each.defaultValue);
const storedFile = (path) => api("GET", "memory/file", { path }).catch((error) => (error.status === 404 ? { path } : Promise.reject(error)));

/** `file` is the version that the text was edited from. One with no `version` is not stored. */
function editor(file, { title, isNamedHere = false, onCreated = () => {}, onDeleted = () => {} }) {
  const name = el("input", { value: file.path, required: true, autocapitalize: "off" });
  const text = el("textarea.edited", { rows: 14, ariaLabel: "Content" });
  const [heading, facts, warning, conflict, earlier] = [el("h2"), el(".row"), el(".stack"), el(".stack"), el(".stack")];

  /** Makes `stored` the version that is edited. Its text replaces the typed one only if that is still `replaces`. */
  const adopt = (stored, replaces) => {
    const content = withPlainLineEnds(stored.content), typed = text.value;
    file = stored;
    text.defaultValue = content;
    const wanted = typed === replaces ? content : typed;
    if (text.value !== wanted) text.value = wanted;
    name.value = file.path;
    name.readOnly = Boolean(file.version);
    remove.disabled = !file.version;
    fill(heading, title ?? (file.version ? shortPath(file.path) : "New file"));
    fill(facts, file.version ? faint(`Version ${file.number}`, when(file.written_at), count(file.size, "byte")) : faint("Not saved yet"), outsideTag(file));
    fill(warning, file.outside && outsideWarning(file, trust));
    fill(conflict);
    if (stored.earlier || !stored.version) showEarlier(stored);
  };
  const showEarlier = (stored) => fill(earlier, stored.earlier?.length && earlierVersions(stored.earlier, restore));

  /** Sends a change. If someone else has written meanwhile, it shows both versions instead. */
  const change = async (method, route, fields, afterwards) => {
    try {
      await afterwards(await api(method, route, { path: name.value, ...fields }));
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      return showConflict(await storedFile(name.value));
    }
    if (file.version) storedFile(file.path).then(showEarlier, () => {}); // Only that list is at stake.
  };
  const save = (over) => {
    const typed = text.value, isNew = !file.version;
    if (over === file && !isNew && typed === text.defaultValue) return toast("Nothing has changed.");
    const content = over.content?.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed;
    return change("PUT", "memory/file", { content, version: over.version }, (saved) => {
      adopt(saved);
      if (isNew && text.isConnected) onCreated(saved);
      toast(text.value === typed ? "Saved." : "Saved, but not what you have typed since.");
    });
  };
  const forget = () => confirm(`Delete ${shortPath(file.path)} and all its versions? This cannot be undone.`)
    && change("DELETE", "memory/file", { version: file.version }, () => {
      adopt({ path: file.path }, text.value);
      if (text.isConnected) onDeleted();
      toast("Deleted.");
    });
  const restore = ({ number }) => {
    const typed = text.value;
    return mayLeave() && change("POST", "memory/restore", { version: file.version, number }, (restored) => {
      adopt(restored, typed);
      toast(`Version ${number} is back.`);
    });
  };
  const trust = () => confirm("Trust the stored version? The model will then take it as your own words.")
    && change("POST", "memory/trust", { version: file.version }, (trusted) => {
      adopt(trusted);
      toast("It is trusted now.");
    });
  const showConflict = (stored) => {
    fill(conflict, conflictCard(stored, text, buttons(
      button("Save mine instead", () => save(stored), "main"),
      button(stored.version ? "Keep the stored one" : "Leave it deleted", () => adopt(stored, text.value)))));
    conflict.querySelector("h2").scrollIntoView({ block: "nearest" }); // Not so far that a button comes under the finger.
    toast("Not saved: the file has changed meanwhile. Both versions are shown below.");
  };

  const remove = button("Delete", forget, "danger");
  adopt(file, "");
  return [
    card("", heading, facts, form([isNamedHere && el("label", faint("Path"), name), text], "Save", () => save(file), remove), warning),
    conflict, earlier,
  ];
}

function outsideWarning({ profile }, trust) {
  const effect = profile ? "The model goes by its last trusted version" : "After reading it, the model asks before risky actions";
  return [hint(`This was written with someone else's words in view. ${effect}, until you trust it.`), buttons(button("Trust it", trust))];
}

function conflictCard(stored, text, choices) {
  const theirs = withPlainLineEnds(stored.content);
  const side = (label, own, other) => {
    const shared = new Set(other.split("\n"));
    return el(".stack", faint(label), el("pre", own.split("\n").map((line) => el(shared.has(line) ? "span" : "mark", `${line}\n`))));
  };
  const sides = el(".columns");
  text.oninput = () => fill(sides,
    stored.version && side(`Stored: version ${stored.number}, ${when(stored.written_at)}`, theirs, text.value),
    side("Yours", text.value, theirs));
  text.oninput();
  return el("section.card.conflict",
    el("h2", stored.version ? "The stored file is not the one you edited" : "This file was deleted meanwhile"),
    sides,
    stored.version && hint("To keep parts of both, change your text above, and then save yours instead."),
    choices);
}

function earlierVersions(versions, restore) {
  return card("Earlier versions", list(versions.map((old) =>
    el("details",
      el("summary.spread", el("a", `Version ${old.number}`), faint(when(old.written_at), count(old.size, "byte"))),
      el(".stack", el("pre", old.content), buttons(button(`Restore version ${old.number}`, () => restore(old)), outsideTag(old)))))));
}
