// What Gradio doesn't do for the panes: their buttons, the focus, and the address bar.
window.playground = {
  chosen: "", // the query of the task that was picked
  wantedPage: null,

  adopt(element, trigger, watch) {
    element.addEventListener("click", (event) => this.clicked(event, trigger));
    watch("value", () => requestAnimationFrame(() => this.changed(element)));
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

  changed(pane) {
    this.showAddress();
    pane.querySelector(".notice")?.scrollIntoView({ block: "nearest" });
    const news = pane.querySelector("[data-focus]");
    if (!news || !this.visitorHasActed) return;
    // The focus follows the game only when the control that had it is gone.
    const holder = document.activeElement;
    if (holder === document.body || !holder.offsetParent) {
      const next = news.parentElement.querySelector("[data-next], [data-again]");
      (next ?? news).focus({ preventScroll: true });
    }
    if (!holder.closest(".editor")) news.scrollIntoView({ block: "nearest" });
  },

  showAddress() {
    const link = this.tab()?.querySelector(".status")?.dataset.link;
    if (!link) return;
    const theme = new URLSearchParams(location.search).get("__theme");
    const rest = theme ? `&__theme=${encodeURIComponent(theme)}` : "";
    history.replaceState(null, "", location.pathname + link + rest);
  },
};

addEventListener("click", () => {
  playground.visitorHasActed = true;
  setTimeout(() => playground.showAddress(), 100); // a tab may have been chosen
}, true);

addEventListener("keydown", (event) => {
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
