// Requests to the server. Every failure becomes a sentence.

export class Refusal extends Error {
  constructor(message, isFinal) {
    super(message);
    this.isFinal = isFinal; // asking again would not help
  }
}

let underWay = 0;

export async function ask(route, body) {
  const sending = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Page-Origin": location.origin },
    body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
  };
  document.body.toggleAttribute("data-busy", ++underWay);
  try {
    const response = await fetch(withoutPassword(new URL(route, document.baseURI)), sending);
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    const cause = answer?.detail ?? `The server's answer can't be used (${response.status}).`;
    throw new Refusal(cause, response.status >= 400 && response.status < 500);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("The server can't be reached.", false);
  } finally {
    document.body.toggleAttribute("data-busy", --underWay > 0);
  }
}

export function withoutPassword(url) {
  return Object.assign(url, { username: "", password: "" }).href;
}

export const pageUrl = withoutPassword(new URL(document.baseURI));
