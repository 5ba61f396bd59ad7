// One environment's tab, and the episode that is on it.
//
// Three rules keep a visitor's work. A draft is saved as it is typed, and set aside before anything
// replaces it. A step names the episode as the screen shows it, and its answer counts only if that
// is still there. Controls wait while a step is out, and for a moment after.
import { dismiss, dismissAnError, tell } from "./notice.js";
import * as records from "./records.js";
import { ask, pageUrl } from "./server.js";

// Longer than a double click, so that its second half can't act on what the first brought up.
const SETTLING_MS = 500;
const MOST_SET_ASIDE = 20;

export function resume({ ticket }) {
  return ask("play", { page_url: pageUrl, visitor: records.visitor, ticket });
}

export class Tab {
  record = null;
  place = {}; // what is on view within the episode, as the address says it
  isCurrent = false; // and not on its way to another episode
  #isBehind = false; // the panes are older than the record
  #turn = 0; // grows whenever an answer that is on its way would be out of date
  #isWaiting = false;
  #choices = {}; // the pack and difficulty of the episode on view

  constructor(element, Controls, onShown) {
    Object.assign(this, { element, env: element.id, onShown });
    this.controls = new Controls(element, this);
    element.addEventListener("input", () => this.save());
    element.addEventListener("click", ({ target }) => this.#click(target.closest("button")));
  }

  // `record` is the episode's, if it has been here before, and `news` what has become of it.
  show(view, record = { visitor: records.visitor }, news = "") {
    this.#turn++;
    this.isCurrent = true;
    this.record = record;
    this.#fill(view);
    if (record.draft) this.controls.write(record.draft);
    this.#adopt(view);
    if (!record.done) this.#offerWhatWasSetAside(news);
    this.#wait(false);
  }

  // The controls wait for another episode, or for that one not to come.
  leave() {
    this.isCurrent = false;
    this.#turn++;
    this.#wait(true);
  }

  stay() {
    this.isCurrent = true;
    this.#showChoices();
    this.#wait(false);
  }

  save() {
    if (!this.record) return;
    this.record.draft = this.controls.read();
    records.save(this.record);
  }

  // Another window has gone on with this episode. Saving here would hand it back an older draft.
  // Its record is taken at once, so that what is typed while the panes catch up adds to that.
  follow(record) {
    const hasStepped = !records.same(record.ticket, this.record.ticket);
    this.record = record;
    if (!records.same(record.draft, this.controls.read())) this.controls.write(record.draft);
    if (hasStepped) this.#catchUp();
  }

  // The controls have shown another place, which Back will leave.
  movedTo(place, how = "push") {
    this.place = place;
    this.onShown(this, how);
  }

  async returnTo(place) {
    const shown = await this.controls.showPlace(place);
    if (shown) this.movedTo(shown, "replace");
  }

  setAside(draft = this.controls.read()) {
    this.record.setAside = [...(this.record.setAside ?? []), draft].slice(-MOST_SET_ASIDE);
    this.#offerWhatWasSetAside();
  }

  // Something to look at, which takes no step. Null if it failed.
  async aside(name, asked, isWanted = () => true) {
    this.dismissAnError();
    try {
      return (await ask("aside", { ticket: this.record.ticket, name, asked })).html;
    } catch (error) {
      if (isWanted()) this.refuse(error.message);
      return null;
    }
  }

  refuse(text) {
    tell(text, { isError: true });
  }

  // The offer that it covered comes back.
  dismissAnError() {
    if (dismissAnError() && !this.record.done) this.#offerWhatWasSetAside();
  }

  reveal(element, block = "nearest") {
    if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block });
  }

  revealWhatIsNew() {
    const news = this.element.querySelector("[data-focus]");
    const isTyping = document.activeElement.matches("textarea, select") && !this.record.done;
    if (isTyping) news?.scrollIntoView({ block: "nearest" });
    else if (news) this.reveal(news);
  }

  #click(button) {
    if (!button || this.#isWaiting) return;
    const { dataset } = button;
    const { ticket, startingDraft, done } = this.record;
    if (this.#isBehind) this.#catchUp();
    else if (dataset.act && !done) this.#play({ button: dataset.act, draft: this.controls.read() });
    else if ("agent" in dataset) this.#play({ agent: true });
    else if ("next" in dataset) this.#play({ ticket: { ...ticket, lingering: false } });
    else if ("restart" in dataset) this.#play({ ticket: { ...ticket, turns: [] } });
    else if ("restore" in dataset) this.#restore(startingDraft);
  }

  #restore(startingDraft) {
    this.#replaceDraft(startingDraft);
    this.save();
  }

  async #catchUp() {
    const turn = ++this.#turn;
    this.#isBehind = true;
    this.#wait(true);
    this.dismissAnError();
    try {
      const view = await resume(this.record);
      if (turn !== this.#turn) return;
      this.#fill(view);
      this.controls.shown();
      this.onShown(this);
    } catch (error) {
      if (turn !== this.#turn) return;
      tell(error.message, { isError: true, offer: "Try again", take: () => this.#catchUp() });
    }
    this.#wait(false);
  }

  async #play(request) {
    const [turn, { ticket }] = [++this.#turn, this.record];
    this.#wait(true);
    dismiss();
    try {
      const view = await ask("play", { page_url: pageUrl, visitor: records.visitor, ticket, ...request });
      if (turn !== this.#turn) return;
      this.record.sent = request.draft ?? this.record.sent;
      this.#fill(view);
      this.#adopt(view, request.agent && view.lastDraft);
      this.#wait(true);
      this.revealWhatIsNew();
      this.onShown(this);
    } catch (error) {
      if (turn !== this.#turn) return;
      const comfort = error.isFinal ? "" : " Nothing was lost, and no try was used.";
      tell(error.message + comfort, { isError: true });
    }
    setTimeout(() => turn === this.#turn && this.#wait(false), SETTLING_MS);
  }

  #fill({ panes, ticket, difficulty }) {
    const { element } = this;
    this.place = {};
    this.#isBehind = false;
    for (const [name, html] of Object.entries(panes)) {
      element.querySelector(`[data-pane=${name}]`).innerHTML = html;
    }
    element.dataset.phase = element.querySelector(".status").dataset.phase;
    this.#choices = { pack: ticket.arguments.pack, difficulty };
    this.#showChoices();
  }

  #showChoices() {
    for (const [name, value] of Object.entries(this.#choices)) {
      this.element.querySelector(`[name=${name}]`).value = value;
    }
  }

  #adopt(view, agentsDraft = null) {
    const { record } = this;
    if (view.question !== record.question) this.#changeQuestion(view);
    else if (agentsDraft) {
      this.#replaceDraft(agentsDraft);
      record.agents = this.controls.read();
    }
    const { ticket, link, address, question, done } = view;
    Object.assign(record, { env: this.env, ticket, link, address, question, done });
    this.controls.shown();
    this.save();
  }

  // Each question keeps its draft, for when the episode is tried again.
  #changeQuestion({ question, startingDraft }) {
    const { record } = this;
    const { [question]: kept, ...others } = record.otherDrafts ?? {};
    const now = this.controls.read();
    if (record.draft && !records.same(now, record.startingDraft)) others[record.question] = now;
    record.otherDrafts = others;
    if (kept) tell("This is what you wrote here last time.");
    this.#replaceDraft(startingDraft, record.sent);
    record.startingDraft = this.controls.read(); // as the controls give it back
    if (kept) this.controls.write(kept);
  }

  // `spent` is a draft that has been answered, and is of no more use.
  #replaceDraft(draft, spent = null) {
    const { record } = this;
    const now = this.controls.read();
    const isNoLoss = [record.startingDraft, record.agents, draft, spent].some((other) =>
      records.same(now, other),
    );
    if (record.draft && !isNoLoss) this.setAside();
    this.controls.write(draft);
  }

  #offerWhatWasSetAside(why = "") {
    const count = this.record.setAside?.length;
    if (!count) return why && tell(why);
    const text = `What you had written is set aside${count > 1 ? `, in ${count} versions` : ""}.`;
    tell(`${why} ${text}`.trim(), { offer: "Bring it back", take: () => this.#bringBack() });
  }

  // The newest first. What it replaces goes to the far end, so that each has its turn.
  #bringBack() {
    const older = this.record.setAside ?? [];
    const draft = older.pop();
    this.record.setAside = [];
    let why = "";
    if (draft && this.controls.add) why = this.controls.add(draft);
    else if (draft) this.#replaceDraft(draft);
    this.record.setAside.push(...older);
    this.save();
    dismiss();
    this.#offerWhatWasSetAside(why);
  }

  #wait(isWaiting) {
    this.#isWaiting = isWaiting;
    for (const button of this.element.querySelectorAll("[data-act], [data-waits]")) {
      button.ariaDisabled = String(isWaiting);
    }
  }
}
