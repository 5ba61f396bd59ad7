// The controls of the pull-request tab: findings on lines, and a way around the repository.
import { enhance, setText } from "./editor.js";
import { same } from "./records.js";

const MOST_FINDINGS = 10;
const FULL = `A review has at most ${MOST_FINDINGS} findings. Remove one first.`;
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: 1e9, Home: -1e9 };

const rowsOf = (listing) => [...listing.querySelectorAll(".row[data-line]")];

export class Controls {
  #findings = [];
  #latestAsk = 0;
  #justOpened = null; // by the last click, which may be the first half of a double one

  constructor(tab, page) {
    this.tab = tab;
    this.page = page;
    tab.addEventListener("click", (event) => this.#click(event));
    tab.addEventListener("keydown", (event) => this.#key(event));
    tab.addEventListener("input", ({ target }) => target.closest(".finding") && this.shown());
    tab.addEventListener("submit", ({ target }) => {
      const pattern = target.matches(".search") && target.querySelector("input").value;
      if (pattern) this.#visit({ search: pattern });
    });
  }

  read() {
    return { findings: this.#written.map((finding) => finding.read()) };
  }

  write({ findings }) {
    this.#findings.forEach(({ box }) => box.remove());
    this.#findings = findings.map((fields) => new Finding(this.#find(".finding-template"), fields));
    this.shown();
  }

  // What was set aside joins the findings that are there. Says why, if any is set aside again.
  add({ findings }) {
    const own = this.read().findings;
    let why = "";
    for (const one of findings) {
      const at = own.findIndex(({ path, line }) => path === one.path && line === one.line);
      if (at < 0 && own.length < MOST_FINDINGS) own.push(one);
      else if (!same(own[at], one)) {
        this.page.setAside({ findings: at < 0 ? [one] : own.splice(at, 1, one) });
        why = at < 0 ? FULL : `It took the place of your other finding on line ${one.line}.`;
      }
    }
    this.write({ findings: own });
    return why;
  }

  // Puts each finding under its line, wherever head's is on view. Base numbers its lines otherwise.
  shown() {
    for (const finding of this.#findings) {
      const row = this.#isOpen && this.#row(finding.path, finding.line);
      const module = row ? row.closest(".lines").dataset.module : undefined;
      if (module !== undefined) finding.standUnder(row, module);
      finding.box.classList.toggle("blank", finding.isBlank);
    }
    const items = this.#written.map(({ path, line }) => {
      const link = Object.assign(document.createElement("button"), { className: "plain" });
      link.textContent = `${path}:${line}`;
      Object.assign(link.dataset, { go: path, line });
      const item = document.createElement("li");
      item.append(link);
      return item;
    });
    this.#find(".listed").replaceChildren(...items);
  }

  // Gives the place that is then on view, or null if the visitor has asked for another meanwhile.
  async showPlace(place) {
    const shown = await this.#show(place);
    if (shown !== false) return shown && place;
    this.#view("changes");
    return {};
  }

  get #written() {
    return this.#findings.filter(({ isBlank }) => !isBlank);
  }

  get #isOpen() {
    return this.tab.dataset.phase === "asking";
  }

  #find(selector) {
    return this.tab.querySelector(selector);
  }

  #listing(path, within = ":is(.changes, .elsewhere):not([hidden])") {
    return this.#find(`${within} .lines[data-path="${CSS.escape(path)}"]`);
  }

  #row(path, line, within) {
    return this.#listing(path, within)?.querySelector(`.row[data-line="${Number(line)}"]`);
  }

  #click({ target, detail }) {
    const { dataset } = target.closest("button") ?? { dataset: {} };
    const finding = this.#findings.find(({ box }) => box.contains(target));
    const row = target.closest(".lines[data-module] .row");
    if (detail < 2) this.#justOpened = null;
    if ("run" in dataset) this.#run(finding);
    else if ("remove" in dataset) this.#remove(finding);
    else if ("go" in dataset) this.#go(dataset.go, dataset.line);
    else if ("open" in dataset) this.#open(dataset.open, dataset.line, target);
    else if ("toReview" in dataset) this.page.reveal(this.#find(".your-review"));
    else if (dataset.view) this.#visit(dataset.view === "tests" ? { view: "tests" } : {});
    else if (row) this.#clickALine(row, detail, target.matches(".number, .mark"));
  }

  // A drag or a double click in the code selects text, and leaves no finding.
  #clickALine(row, clicks, isInTheMargin) {
    const isSelecting = !isInTheMargin && !getSelection().isCollapsed;
    // The first half of a double click may have moved another line under the pointer.
    if (clicks < 2 && !isSelecting) this.#toggle(row);
    else if (isSelecting && this.#justOpened?.isBlank) this.#close(this.#justOpened);
  }

  // A listing is one stop for Tab, and the arrows move within it.
  #key(event) {
    const { target, key } = event;
    const listing = target.matches(".lines, .row") && target.closest(".lines[data-module]");
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
      target.closest(".finding")?.querySelector("[data-run]").click();
    } else if (listing && key in STEPS) {
      event.preventDefault();
      const rows = rowsOf(listing);
      focusRow(rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(target) + STEPS[key]))]);
    } else if (listing && key === "Enter" && target !== listing && !event.repeat) {
      event.preventDefault();
      this.#toggle(target);
    }
  }

  #toggle(clicked) {
    const listing = clicked.closest(".lines");
    // A line that was cut has no number in head, so the one that now stands there takes the finding.
    const rows = rowsOf(listing);
    const follows = (row) => clicked.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
    const row = rows.find((row) => row === clicked || follows(row)) ?? rows.at(-1);
    if (!this.#isOpen || !row) return;
    const { path } = listing.dataset;
    const line = Number(row.dataset.line);
    let finding = this.#findings.find((old) => old.path === path && old.line === line);
    if (finding?.isBlank) return this.#remove(finding);
    if (!finding && this.#written.length >= MOST_FINDINGS) return this.page.refuse(FULL);
    if (!finding) {
      if (this.#findings.length >= MOST_FINDINGS) this.#close(this.#findings.find((old) => old.isBlank));
      finding = this.#justOpened = new Finding(this.#find(".finding-template"), { path, line });
      this.#findings.push(finding);
      this.shown();
    }
    finding.box.querySelector("textarea").focus();
  }

  #remove(finding) {
    if (!finding.isBlank) this.page.setAside({ findings: [finding.read()] });
    this.#close(finding);
    focusRow(this.#row(finding.path, finding.line));
    this.page.save();
  }

  #close(finding) {
    this.#findings = this.#findings.filter((other) => other !== finding);
    finding.box.remove();
    this.shown();
  }

  async #run(finding) {
    const { box, reproducer } = finding;
    const [button, runs] = [box.querySelector("[data-run]"), box.querySelector(".runs")];
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    runs.textContent = "Running…";
    const [code, scrolled] = [reproducer.value, scrollY];
    reproducer.oninput = () => runs.classList.toggle("outdated", reproducer.value.trimEnd() !== code.trimEnd());
    runs.innerHTML = (await this.page.aside("runs", { code })) ?? "";
    reproducer.oninput();
    button.ariaDisabled = "false";
    if (reproducer.value === code && runs.querySelector("[data-run-on=head] .bad")) finding.adopt();
    if (scrollY === scrolled) runs.scrollIntoView({ block: "nearest" });
  }

  async #go(path, line) {
    const place = line ? this.#row(path, line, ".changes") : this.#listing(path, ".changes");
    if (!place) return this.#open(path, line);
    await this.#visit({});
    if (line) focusRow(place, "center");
    else this.page.reveal(place.closest(".file"), "start");
  }

  #open(path, line, from) {
    const version = from?.closest("[data-version]")?.dataset.version;
    this.#visit({ file: path || "/", ...(version === "base" && { version }), ...(line && { line }) });
  }

  async #visit(place) {
    // The address changes before the view does, so that Back finds where this one was scrolled to.
    const shown = await this.#show(place, () => this.page.movedTo(place));
    // The matches of the last search must not pass for those of one that failed.
    if (shown === false && place.search && this.page.place.search) {
      this.page.movedTo({});
      this.#view("changes");
    }
  }

  // True once it is on view, false if it can't be, and null if it is no longer wanted.
  async #show({ view, file, version, line, search }, onReady = () => {}) {
    const [pane, ask] = [this.#find(".elsewhere"), ++this.#latestAsk];
    const isWanted = () => ask === this.#latestAsk && pane.isConnected && this.page.isCurrent;
    const [name, asked] = search
      ? ["matches", { pattern: search }]
      : file
        ? ["browser", { path: file, version }]
        : [view === "tests" && "tests", {}];
    if (search) this.#find(".search input").value = search;
    if (!name) {
      this.page.dismissAnError();
      onReady();
      this.#view("changes");
      return true;
    }
    const html = await this.page.aside(name, asked, isWanted);
    if (!isWanted()) return null;
    if (!html) return false;
    onReady();
    pane.innerHTML = html;
    this.#view(name === "tests" ? name : "repository");
    pane.firstElementChild.focus({ preventScroll: true });
    this.#find(".views").scrollIntoView({ block: "nearest" });
    if (file && line) focusRow(this.#row(file, line), "center");
    return true;
  }

  #view(name) {
    this.#find(".changes").hidden = name !== "changes";
    this.#find(".elsewhere").hidden = name === "changes";
    for (const button of this.tab.querySelectorAll("[data-view]")) {
      button.ariaPressed = String(button.dataset.view === name);
    }
    this.shown();
  }
}

class Finding {
  #suggestion = null; // an import to begin with, which is ours until the visitor adds to it

  constructor(template, { path, line, comment = "", reproducer = "" }) {
    this.box = template.content.firstElementChild.cloneNode(true);
    [this.comment, this.reproducer] = this.box.querySelectorAll("textarea");
    Object.assign(this, { path, line });
    this.box.querySelector("h4").textContent = `Finding on line ${line}`;
    enhance(this.reproducer);
    setText(this.comment, comment);
    setText(this.reproducer, reproducer);
  }

  get isBlank() {
    const { comment, reproducer } = this.read();
    return !comment.trim() && !reproducer;
  }

  standUnder(row, module) {
    if (row.nextElementSibling !== this.box) row.after(this.box);
    if (this.#suggestion !== null) return;
    this.#suggestion = module && `import ${module}\n\n`;
    if (!this.reproducer.value) setText(this.reproducer, this.#suggestion);
  }

  // An import that fails is a reproducer by itself. Without our blank line, it is the visitor's.
  adopt() {
    if (this.read().reproducer) return;
    setText(this.reproducer, this.reproducer.value.trimEnd());
    this.reproducer.dispatchEvent(new Event("input", { bubbles: true }));
  }

  read() {
    const { path, line, comment, reproducer } = this;
    const isWritten = reproducer.value.replace(this.#suggestion ?? "", "").trim();
    return { path, line, comment: comment.value, reproducer: isWritten ? reproducer.value : "" };
  }
}

function focusRow(row, block = "nearest") {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block });
}
