// The controls of the pull-request tab: findings on lines, and a way around the repository.
import { enhance, setText } from "./editor.js";
import { same } from "./records.js";

const MOST_FINDINGS = 10;
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: 1e9, Home: -1e9 };

const rowsOf = (listing) => [...listing.querySelectorAll(".row[data-line]")];

export class Controls {
  #findings = [];
  #latestAsk = 0;

  constructor(tab, page) {
    this.tab = tab;
    this.page = page;
    tab.addEventListener("click", (event) => this.#click(event));
    tab.addEventListener("keydown", (event) => this.#key(event));
    tab.addEventListener("submit", ({ target }) => {
      const pattern = target.matches(".search") && target.querySelector("input").value;
      if (pattern) this.#showElsewhere("repository", "matches", { pattern });
    });
  }

  read() {
    return { findings: this.#findings.map((finding) => finding.read()) };
  }

  write({ findings }) {
    this.#findings.forEach(({ box }) => box.remove());
    this.#findings = findings.map((fields) => new Finding(this.#find(".finding-template"), fields));
    this.shown();
  }

  // What was set aside joins the findings that are there.
  add({ findings }) {
    const own = this.read().findings;
    this.write({ findings: [...own, ...findings.filter((one) => !own.some((other) => same(one, other)))] });
  }

  // Puts each finding under its line, wherever that is on view.
  shown() {
    const items = this.#findings.map(({ box, path, line }) => {
      const row = this.#isOpen && this.#row(path, line);
      if (row && row.nextElementSibling !== box) row.after(box);
      const link = Object.assign(document.createElement("button"), { className: "plain" });
      link.textContent = `${path}:${line}`;
      Object.assign(link.dataset, { go: path, line });
      const item = document.createElement("li");
      item.append(link);
      return item;
    });
    this.#find(".listed").replaceChildren(...items);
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
    return this.#listing(path, within)?.querySelector(`.row[data-line="${line}"]`);
  }

  #click({ target, detail }) {
    const { dataset } = target.closest("button") ?? { dataset: {} };
    const finding = this.#findings.find(({ box }) => box.contains(target));
    const row = target.closest(".lines[data-module] .row");
    if ("run" in dataset) this.#run(finding);
    else if ("remove" in dataset) this.#remove(finding);
    else if ("go" in dataset) this.#go(dataset.go, dataset.line);
    else if ("open" in dataset) this.#open(dataset.open, dataset.line, target);
    else if ("toReview" in dataset) this.page.reveal(this.#find(".your-review"));
    else if (dataset.view === "tests") this.#showElsewhere("tests", "tests", {});
    else if (dataset.view) this.#view("changes");
    // The first half of a double click may have moved another line under the pointer.
    else if (row && detail < 2 && getSelection().isCollapsed) this.#toggle(row);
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
    const { path, module } = listing.dataset;
    const line = Number(row.dataset.line);
    let finding = this.#findings.find((old) => old.path === path && old.line === line);
    if (finding?.isBlank) return this.#remove(finding);
    if (!finding && this.#findings.length === MOST_FINDINGS) {
      return this.page.tell(`A review has at most ${MOST_FINDINGS} findings. Remove one first.`);
    }
    if (!finding) {
      const reproducer = module ? `import ${module}\n\n` : "";
      finding = new Finding(this.#find(".finding-template"), { path, line, reproducer });
      this.#findings.push(finding);
      this.shown();
      this.page.save();
    }
    finding.box.querySelector("textarea").focus();
  }

  #remove(finding) {
    if (!finding.isBlank) this.page.setAside({ findings: [finding.read()] });
    this.#findings = this.#findings.filter((other) => other !== finding);
    finding.box.remove();
    focusRow(this.#row(finding.path, finding.line));
    this.shown();
    this.page.save();
  }

  async #run({ box, reproducer }) {
    const [button, runs] = [box.querySelector("[data-run]"), box.querySelector(".runs")];
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    runs.textContent = "Running…";
    const [code, scrolled] = [reproducer.value, scrollY];
    reproducer.oninput = () => runs.classList.toggle("outdated", reproducer.value !== code);
    runs.innerHTML = (await this.page.aside("runs", { code })) ?? "";
    reproducer.oninput();
    button.ariaDisabled = "false";
    if (scrollY === scrolled) runs.scrollIntoView({ block: "nearest" });
  }

  #go(path, line) {
    const place = line ? this.#row(path, line, ".changes") : this.#listing(path, ".changes");
    if (!place) return this.#open(path, line);
    this.#view("changes");
    if (line) focusRow(place, "center");
    else this.page.reveal(place.closest(".file"), "start");
  }

  async #open(path, line, from) {
    const version = from?.closest("[data-version]")?.dataset.version;
    if ((await this.#showElsewhere("repository", "browser", { path, version })) && line) {
      focusRow(this.#row(path, line), "center");
    }
  }

  async #showElsewhere(view, name, asked) {
    const [pane, ask] = [this.#find(".elsewhere"), ++this.#latestAsk];
    const html = await this.page.aside(name, asked);
    if (!html || ask !== this.#latestAsk || !pane.isConnected) return false;
    pane.innerHTML = html;
    this.#view(view);
    pane.firstElementChild.focus({ preventScroll: true });
    this.#find(".views").scrollIntoView({ block: "nearest" });
    return true;
  }

  #view(name) {
    this.#latestAsk++;
    this.#find(".changes").hidden = name !== "changes";
    this.#find(".elsewhere").hidden = name === "changes";
    for (const button of this.tab.querySelectorAll("[data-view]")) {
      button.ariaPressed = String(button.dataset.view === name);
    }
    this.shown();
  }
}

class Finding {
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
    return !this.comment.value && /^(import [\w.]+)?\s*$/.test(this.reproducer.value);
  }

  read() {
    const { path, line, comment, reproducer } = this;
    return { path, line, comment: comment.value, reproducer: reproducer.value };
  }
}

function focusRow(row, block = "nearest") {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block });
}
