// The Tasks tab. Its address holds its filters.
import { tell } from "./notice.js";
import { ask } from "./server.js";

const TYPING_MS = 200;

export class Catalog {
  #turn = 0;
  #typing = 0;

  constructor(element, go) {
    this.go = go;
    this.form = element.querySelector("form");
    this.rows = element.querySelector("[data-pane=rows]");
    this.form.addEventListener("input", ({ target }) => {
      clearTimeout(this.#typing);
      const filter = () => element.hidden || go(this.#address(), "replace");
      if (target.matches("select")) filter();
      else this.#typing = setTimeout(filter, TYPING_MS);
    });
    this.rows.addEventListener("click", async ({ target }) => {
      const { turn } = target.dataset;
      if (!turn || target.ariaDisabled === "true") return;
      await go(this.#address(Number(this.rows.firstElementChild.dataset.pageShown) + Number(turn)));
      this.rows.querySelector(`[data-turn="${turn}"]`)?.focus();
    });
  }

  // `fromTheForm` leaves the fields alone, since the visitor may be typing in one.
  async show(query, fromTheForm) {
    const given = new URLSearchParams(query);
    if (!fromTheForm) {
      this.form.reset();
      for (const field of this.form.elements) field.value = given.get(field.name) ?? field.value;
    }
    if (!given.has("pack")) given.set("pack", this.form.elements.pack.value);
    const turn = ++this.#turn;
    try {
      const { html } = await ask(`list?${given}`);
      if (turn === this.#turn) this.rows.innerHTML = html;
    } catch (error) {
      if (turn !== this.#turn) return;
      this.rows.replaceChildren(); // which were those of other filters
      const retry = error.isFinal ? {} : { offer: "Try again", take: () => this.go(query, "replace") };
      tell(error.message, { isError: true, ...retry });
    }
  }

  #address(page = 1) {
    const fields = [["tab", "tasks"], ...new FormData(this.form), ["page", page > 1 && page]];
    return `?${new URLSearchParams(fields.filter(([, value]) => value))}`;
  }
}
