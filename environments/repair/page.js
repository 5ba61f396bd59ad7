// The controls of the repair tab: an editor for any file, ways to try the edits, and their diff.
import { enhance, setText } from "./editor.js";

const TYPING_MS = 400;

export class Controls {
  #files = new Map(); // the text of each that is edited
  #open = null; // its path, and its text as the task has it
  #link = null; // of the episode that it belongs to
  #typing = 0;
  #asks = {}; // the latest for each pane

  constructor(tab, page) {
    Object.assign(this, { tab, page });
    [this.file, this.code] = tab.querySelectorAll("textarea");
    [this.file, this.code].forEach(enhance);
    this.file.addEventListener("input", () => this.#edit());
    this.code.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#run("runs");
    });
    tab.addEventListener("click", ({ target }) => this.#click(target.closest("button")?.dataset ?? {}));
    tab.addEventListener("submit", ({ target: { elements } }) => {
      if (elements.path?.value) this.#show(elements.path.value);
      if (elements.pattern?.value) this.#fill(".found", "matches", { pattern: elements.pattern.value });
    });
  }

  read() {
    return { files: Object.fromEntries(this.#files), code: this.code.value };
  }

  write({ files, code }) {
    this.#files = new Map(Object.entries(files));
    setText(this.code, code);
    this.shown();
  }

  shown() {
    const { link } = this.page.record;
    if (link !== this.#link) {
      [this.#link, this.#open, this.#asks] = [link, null, {}];
      for (const pane of this.tab.querySelectorAll(".found, .runs, .so-far")) pane.replaceChildren();
    }
    this.tab.querySelector(".editing").hidden = !this.#open;
    if (this.#open) setText(this.file, this.#files.get(this.#open.path) ?? this.#open.text);
    this.#showTheDiffSoon(0);
  }

  // It has one view, which is that of no place.
  async showPlace() {
    return {};
  }

  #click({ open, line, aside, undo }) {
    if (open) this.#show(open, Number(line));
    else if (aside) this.#run(aside);
    else if (undo !== undefined && this.#files.has(this.#open.path)) {
      this.page.setAside();
      this.#files.delete(this.#open.path);
      this.shown();
      this.page.save();
    }
  }

  #edit() {
    const { path, text } = this.#open;
    if (this.file.value === text) this.#files.delete(path);
    else this.#files.set(path, this.file.value);
    this.#showTheDiffSoon(TYPING_MS);
  }

  #showTheDiffSoon(delay) {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.page.record.done || this.#fill(".so-far", "changes"), delay);
  }

  #run(name) {
    this.tab.querySelector(".runs").textContent = "Running…";
    this.#fill(".runs", name, { code: this.code.value });
  }

  // Null if it failed, and undefined if something else has been asked for since.
  async #ask(pane, name, asked) {
    const mine = (this.#asks[pane] = Symbol());
    const isWanted = () => this.#asks[pane] === mine;
    const html = await this.page.aside(name, { files: this.read().files, ...asked }, isWanted);
    return isWanted() ? html : undefined;
  }

  async #fill(pane, name, asked = {}) {
    const html = await this.#ask(pane, name, asked);
    if (html !== undefined) this.tab.querySelector(pane).innerHTML = html ?? "";
  }

  async #show(wanted, line) {
    const html = await this.#ask(".editing", "file", { path: wanted });
    if (!html) return;
    const { path, text } = document.createRange().createContextualFragment(html).firstElementChild.dataset;
    this.#open = { path, text: JSON.parse(text) };
    this.tab.querySelector(".open-path").textContent = path;
    this.shown();
    const start = this.file.value.split("\n").slice(0, (line || 1) - 1).join("\n").length + (line > 1);
    this.file.setSelectionRange(start, start);
    this.file.focus({ preventScroll: true });
    this.tab.querySelector(".editing .backdrop").children[(line || 1) - 1]?.scrollIntoView({ block: "center" });
  }
}
