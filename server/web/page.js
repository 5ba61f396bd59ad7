// What Gradio doesn't do for the panes: their buttons, the focus, and the address bar.
window.playground = {
  chosen: "", // the query of the task that was picked
  wantedPage: null,
  visitorHasActed: false,

  adopt(element, trigger, watch) {
    element.addEventListener("click", (event) => this.clicked(event, trigger));
    watch("value", () => requestAnimationFrame(() => this.changed(element)));
    // A picked task's panes are filled before their tab shows.
    let wasShown = false;
    new ResizeObserver(() => {
      const isShown = Boolean(element.offsetParent);
      if (isShown && !wasShown) this.focusIsLost() ? this.changed(element) : this.showAddress();
      wasShown = isShown;
    }).observe(element);
  },

  // What every event sends: the page's address, a choice made in a pane, and its controls' values.
  ask(choice, values) {
    document.body.toggleAttribute("data-busy", true);
    return [document.baseURI, choice, ...values];
  },

  answered() {
    document.body.toggleAttribute("data-busy", false);
    this.showAddress();
    this.tab()?.querySelector(".notice")?.scrollIntoView({ block: "nearest" });
  },

  // An episode begins when its tab is first chosen. Gradio's own event also fires on loading.
  tabChosen() {
    this.showAddress();
    const tab = this.tab();
    if (!tab.querySelector(".status")) tab.querySelector(".new")?.click();
  },

  taskPage() {
    const page = this.wantedPage ?? document.querySelector(".catalog")?.dataset.pageShown ?? "1";
    this.wantedPage = null;
    return page;
  },

  clicked(event, trigger) {
    const control = event.target.closest("button, a");
    if (!control) return;
    if (control.matches("[data-copy]")) this.copy(control);
    if (control.matches("[data-again]")) this.tab().querySelector(".new").click();
    if (control.matches("[data-next]")) trigger("submit");
    if (control.matches("[data-page]")) {
      this.wantedPage = control.dataset.page;
      trigger("submit");
    }
    if (control.matches("[data-task]") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      this.chosen = control.search;
      trigger("select");
    }
  },

  async copy(button) {
    const text = button.closest(".snippet").querySelector("pre");
    getSelection().selectAllChildren(text);
    // There is no clipboard API over plain HTTP, nor in a frame that wasn't granted it.
    try {
      await navigator.clipboard.writeText(text.textContent);
      getSelection().removeAllRanges();
    } catch {
      if (!document.execCommand("copy")) return;
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  },

  tab() {
    return [...document.querySelectorAll("[role=tabpanel]")].find((tab) => tab.offsetParent);
  },

  focusIsLost() {
    return !document.activeElement?.offsetParent;
  },

  changed(pane) {
    this.showAddress();
    const news = pane.querySelector("[data-focus]");
    if (!news || !this.visitorHasActed) return;
    // The focus follows the game only when the control that had it is gone.
    if (this.focusIsLost()) {
      const next = news.parentElement.querySelector("[data-next], [data-again]");
      (next ?? news).focus({ preventScroll: true });
    }
    if (!document.activeElement.closest(".editor")) news.scrollIntoView({ block: "nearest" });
  },

  showAddress() {
    const link = this.tab()?.querySelector(".status")?.dataset.link;
    if (!link) return;
    // A Space's own parameters, such as `__theme`, stay.
    const kept = location.search.split(/[?&]/).filter((pair) => pair.startsWith("__"));
    history.replaceState(null, "", location.pathname + [link, ...kept].join("&"));
  },
};

addEventListener("click", ({ target }) => {
  playground.visitorHasActed = true;
  if (target.closest(".tab-wrapper")) requestAnimationFrame(() => playground.tabChosen());
}, true);

addEventListener("keydown", (event) => {
  // Gradio's drop-down opens on any key, so it would stay open after Tab has left it.
  if (event.key === "Tab" && event.target.matches(".toolbar input")) event.stopPropagation();
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const send = playground.tab()?.querySelector(".send");
  if (!send?.offsetParent) return;
  event.preventDefault();
  event.stopPropagation();
  send.click();
}, true);

addEventListener("focusin", ({ target }) => {
  if (target.matches(".cm-content")) target.setAttribute("aria-label", "Python code");
});

// After a lost connection Gradio would reload the page, and the visitor's code with it. So it is
// given an answer that changes nothing, and the next press tries again.
const plainFetch = window.fetch;
window.fetch = async (url, options) => {
  if (!String(url).includes("/run/predict")) return plainFetch(url, options);
  document.querySelector(".unreached")?.remove();
  const answer = await plainFetch(url, options).catch(() => null);
  if (answer?.ok) return answer;
  const cause = answer ? `answered with error ${answer.status}` : "can't be reached";
  const notice = document.createElement("p");
  notice.className = "notice error unreached";
  notice.setAttribute("role", "alert");
  notice.textContent = `The server ${cause}. What you wrote is kept, so try again.`;
  playground.tab()?.prepend(notice);
  return Response.json({ data: [] });
};
