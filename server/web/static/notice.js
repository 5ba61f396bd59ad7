// The one message at the foot of the window, with something to do about it.

const box = document.querySelector(".notice");
const [offerButton, dismissButton] = box.querySelectorAll("button");

export function tell(text, { isError = false, offer = "", take = null } = {}) {
  box.hidden = false;
  box.classList.toggle("error", isError);
  box.querySelector("p").textContent = text;
  Object.assign(offerButton, { textContent: offer, hidden: !offer, onclick: take });
}

export function dismiss() {
  box.hidden = true;
}

// Whether there was one.
export function dismissAnError() {
  const isError = !box.hidden && box.classList.contains("error");
  if (isError) dismiss();
  return isError;
}

dismissButton.addEventListener("click", dismiss);
