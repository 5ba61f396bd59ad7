// Requests to the server. Every failure becomes a sentence.

export class Refusal extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
    this.isFinal = status >= 400 && status < 500; // asking again would not help
  }
}

// These come from before the page's routes, or from a proxy, in words that are meant for programs.
const GUARDS = {
  401: "This server needs its password. Reload the page to give it.",
  403: "This server takes no requests from a page at this address. Its host can allow them.",
  413: "That is more text than this server takes at once. Shorten it.",
};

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
    const { status } = response;
    const cause = GUARDS[status] ?? answer?.detail ?? `The server's answer can't be used (${status}).`;
    throw new Refusal(cause, status);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("The server can't be reached.");
  } finally {
    document.body.toggleAttribute("data-busy", --underWay > 0);
  }
}

export function withoutPassword(url) {
  return Object.assign(url, { username: "", password: "" }).href;
}

export const pageUrl = withoutPassword(new URL(document.baseURI));
