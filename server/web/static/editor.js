// Makes a text area an editor for Python: colours, line numbers and indentation. The text area
// stays on top with clear letters, so that undo, selection and phone keyboards are the browser's.

const MOST_COLOURED_CHARS = 20_000;
const KEYWORDS = `and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield`;
const TOKENS = {
  "py-c": /#.*/,
  "py-s": /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
  "py-k": new RegExp(`\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b`),
  "py-m": /\b(?:\d[\w.]*|None|True|False)\b/,
  "py-nf": /(?<=\b(?:def|class) )\w+/,
};
const TOKEN = new RegExp(Object.values(TOKENS).map(({ source }) => `(${source})`).join("|"), "g");

const painters = new WeakMap();

export function enhance(area) {
  const backdrop = Object.assign(document.createElement("span"), { className: "backdrop" });
  backdrop.ariaHidden = "true";
  area.before(backdrop);
  painters.set(area, () => backdrop.replaceChildren(...paintedLines(area.value)));
  area.addEventListener("input", painters.get(area));
  // Tab indents only once the visitor has typed or clicked here, so that it can pass through.
  let tabIndents = false;
  area.addEventListener("blur", () => (tabIndents = false));
  area.addEventListener("click", () => (tabIndents = true));
  area.addEventListener("keydown", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
    if (event.key === "Tab" && tabIndents && isPlain) indent(area, event);
    else if (event.key === "Enter" && isPlain) beginLine(area, event);
    if (!["Tab", "Shift"].includes(event.key)) tabIndents = event.key !== "Escape";
  });
}

export function setText(area, text) {
  if (area.value !== text) area.value = text;
  painters.get(area)?.();
}

function paintedLines(code) {
  const lines = [document.createElement("span")];
  const add = (text, className) =>
    text.split("\n").forEach((textContent, index) => {
      if (index) lines.push(document.createElement("span"));
      lines.at(-1).append(Object.assign(document.createElement("i"), { className, textContent }));
    });
  let end = 0;
  for (const match of code.length <= MOST_COLOURED_CHARS ? code.matchAll(TOKEN) : []) {
    add(code.slice(end, match.index), "");
    add(match[0], Object.keys(TOKENS)[match.slice(1).findIndex(Boolean)]);
    end = match.index + match[0].length;
  }
  add(code.slice(end), "");
  return lines;
}

// The program's own: that of the first line after one that opens a block at the margin.
function unitOf(code) {
  return code.match(/^(?:async |def |class ).*:\n+([ \t]+)\S/m)?.[1] ?? "    ";
}

function lineStart({ value, selectionStart }) {
  return value.slice(0, selectionStart).lastIndexOf("\n") + 1;
}

function beginLine(area, event) {
  const before = area.value.slice(lineStart(area), area.selectionStart);
  const opensABlock = /^[^#]*[:([{]\s*(#.*)?$/.test(before);
  type(event, `\n${before.match(/^[ \t]*/)[0]}${opensABlock ? unitOf(area.value) : ""}`);
}

function indent(area, event) {
  const [unit, start, end] = [unitOf(area.value), lineStart(area), area.selectionEnd];
  if (!event.shiftKey && area.selectionStart === end) return type(event, unit);
  const lines = area.value.slice(start, end).split("\n");
  const less = (line) => (line.startsWith(unit) ? line.slice(unit.length) : line.trimStart());
  const moved = lines.map(event.shiftKey ? less : (line) => line && unit + line).join("\n");
  const wasSelected = area.selectionStart < end;
  area.setSelectionRange(start, end);
  type(event, moved);
  if (wasSelected) area.setSelectionRange(start, start + moved.length);
}

function type(event, text) {
  event.preventDefault();
  // Deprecated, but the only way to write that keeps the undo history.
  const { selectionStart, selectionEnd } = event.target;
  if (text) document.execCommand("insertText", false, text);
  else if (selectionStart < selectionEnd) document.execCommand("delete");
}
