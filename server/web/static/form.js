// The controls of a tab that has no script of its own: its draft is the fields of its form.
import { enhance, setText } from "./editor.js";

export class Controls {
  constructor(tab) {
    this.form = tab.querySelector(".workspace form");
    for (const area of this.form.querySelectorAll(".editor textarea")) {
      enhance(area);
      area.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        if (!event.repeat) this.form.querySelector("[data-act]").click();
      });
    }
  }

  read() {
    return Object.fromEntries(new FormData(this.form));
  }

  write(draft) {
    for (const [name, value] of Object.entries(draft)) {
      const field = this.form.elements[name];
      if (field instanceof HTMLTextAreaElement) setText(field, value);
      else field.value = value;
    }
  }

  shown() {}

  // It has one view, which is that of no place.
  async showPlace() {
    return {};
  }
}
