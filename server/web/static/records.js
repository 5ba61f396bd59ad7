// A visitor's episodes and drafts, kept in the browser. Each is an item of its own, so that two
// windows on different episodes can't overwrite each other.
import { tell } from "./notice.js";
import { pageUrl } from "./server.js";

const PREFIX = `code-review-env 1 ${new URL(pageUrl).pathname} `;
const MOST_WITH_WORK = 50;
const MOST_UNTOUCHED = 20;

const unsaved = new Map(); // what the browser refused to keep
const ownLinks = new Map(); // by environment, the episode that this window last showed

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function hasWork(record) {
  const { ticket, setAside = [], otherDrafts = {} } = record;
  const hasMore = [ticket.turns, setAside, Object.keys(otherDrafts)].some(({ length }) => length);
  return hasMore || !same(record.draft, record.startingDraft);
}

export function save(record) {
  record.savedAt = Date.now();
  try {
    localStorage.setItem(PREFIX + record.link, JSON.stringify(record));
    unsaved.delete(record.link);
  } catch {
    if (!unsaved.size) tell("This browser won't keep your work, so a reload would lose it.");
    unsaved.set(record.link, record);
  }
}

// Calls back with each record that another window saves.
export function watch(onSaved) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(PREFIX) && newValue) onSaved(JSON.parse(newValue));
  });
}

// The newest first.
export function all() {
  const stored = storedKeys().flatMap((key) => {
    try {
      return [JSON.parse(localStorage.getItem(key))].filter((record) => record.ticket);
    } catch {
      return [];
    }
  });
  return [...unsaved.values(), ...stored].sort((one, other) => other.savedAt - one.savedAt);
}

export function find(link) {
  return all().find((record) => record.link === link);
}

export function makeOwn({ env, link }) {
  ownLinks.set(env, link);
  try {
    sessionStorage.setItem(PREFIX + env, link);
  } catch {
    // After a reload, the tab will go on with the newest.
  }
}

// This window's own episode of an environment, or else the newest of any window.
export function lastOf(env) {
  return find(ownLinks.get(env) ?? storedOwnLink(env)) ?? all().find((record) => record.env === env);
}

function storedOwnLink(env) {
  try {
    return sessionStorage.getItem(PREFIX + env);
  } catch {
    return null;
  }
}

export function forgetTheOldest() {
  const records = all().filter(({ link }) => !unsaved.has(link));
  const untouched = records.filter((record) => !hasWork(record));
  const worked = records.filter((record) => !untouched.includes(record));
  for (const { link } of [...worked.slice(MOST_WITH_WORK), ...untouched.slice(MOST_UNTOUCHED)]) {
    localStorage.removeItem(PREFIX + link);
  }
}

function storedKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    return [];
  }
}

// It names this browser's copies on a server, so that a reload takes no new session.
export const visitor = all()[0]?.visitor ?? crypto.getRandomValues(new BigUint64Array(2)).join("");
