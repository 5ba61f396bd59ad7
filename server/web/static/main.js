// From the address to what is on the screen, and back.
import { Catalog } from "./catalog.js";
import { Controls as FormControls } from "./form.js";
import { dismiss, tell } from "./notice.js";
import * as records from "./records.js";
import { ask, pageUrl } from "./server.js";
import { resume, Tab } from "./tab.js";

const OURS = /^(env|pack|difficulty|task|task_id|split|index|seed|like|at|tab|q|page|origin)$/i;
const PLACE = ["view", "file", "version", "line", "search"]; // what is on view within an episode
const PACK_CHANGED = 409;
const theme = document.documentElement.dataset.theme;
const tabs = new Map();
let open = null; // the tab whose episode is on the screen
let turn = 0;

const catalog = new Catalog(document.getElementById("tasks"), (query, how) => go(query, how));
for (const element of document.querySelectorAll(".tab[data-first-difficulty]")) {
  const own = "script" in element.dataset && (await import(`./${element.id}.js`));
  tabs.set(element.id, new Tab(element, own.Controls ?? FormControls, keepTheAddress));
}

function keepTheAddress(tab, how = "replace") {
  if (tab !== open) return;
  if (how === "push") history.replaceState({ scrolled: scrollY }, "");
  setAddress(addressOf(tab), how);
}

function addressOf({ record, place }) {
  const within = String(new URLSearchParams(place)).replaceAll("%2F", "/");
  return record.address + (within && `&${within}`);
}

// `how` is "push", "replace", or "arrive" if the browser is at that address already.
async function go(address, how = "push", { isFresh = false } = {}) {
  const [mine, left] = [++turn, open];
  const [given, place] = split(address);
  const query = `?${given}`;
  if (how === "arrive" && query === left?.record.address && left.isCurrent) return returnTo(place);
  if (how === "push") history.replaceState({ scrolled: scrollY }, "");
  dismiss();
  left?.leave();
  if (given.get("tab") === "tasks") return showTasks(query, how);
  try {
    const [view, record, news] = await episodeAt(given, isFresh);
    if (mine !== turn) return;
    const before = left?.record;
    open = tabs.get(view.ticket.arguments.env);
    showOnly(open.env);
    open.show(view, record, news);
    if (given.has("task") || given.has("like")) open.record.openedBy = query;
    open.save();
    records.makeOwn(open.record);
    records.forgetTheOldest();
    open.place = place;
    setAddress(addressOf(open), how);
    if (how !== "arrive") open.revealWhatIsNew();
    if (how === "push" && left === open) offerTheWayBack(before);
    if (Object.keys(place).length) await open.returnTo(place);
  } catch (error) {
    if (mine !== turn) return;
    left?.stay();
    await recover(error, address, how);
  }
}

// Into what names an episode, and what names a place in it.
function split(address) {
  const given = new URLSearchParams(address);
  const place = Object.fromEntries([...given].filter(([name]) => PLACE.includes(name)));
  for (const name of PLACE) given.delete(name);
  return [given, place];
}

async function returnTo(place) {
  const [mine, scrolled] = [turn, history.state?.scrolled];
  await open.returnTo(place);
  if (mine === turn && scrolled !== undefined) scrollTo(0, scrolled);
}

async function episodeAt(given, isFresh) {
  const env = given.size === 1 ? given.get("env") : given.size ? null : document.body.dataset.first;
  const query = `?${given}`;
  const isIt = (record) =>
    [record.address, record.link, !record.done && record.openedBy].includes(query);
  const record = !isFresh && (env ? records.lastOf(env) : records.all().find(isIt));
  if (record) return resumed(record);
  const first = tabs.get(env)?.element.dataset.firstDifficulty;
  const view = await begin(first ? `?${new URLSearchParams({ env, difficulty: first })}` : query);
  // The same episode under another link, which would otherwise be saved over its progress.
  const twin = records.find(view.link);
  return twin && records.hasWork(twin) ? resumed(twin) : [view, undefined];
}

function begin(query) {
  return ask("open", { page_url: pageUrl, query });
}

// A replay can take seconds, in which the visitor may type here or in another window.
async function resumed(record) {
  const latest = () => records.find(record.link) ?? record;
  try {
    const view = await resume(record);
    return records.same(latest().ticket, record.ticket) ? [view, latest()] : resumed(latest());
  } catch (error) {
    if (error.status !== PACK_CHANGED) throw error;
    const view = await begin(record.link);
    const { visitor, draft, startingDraft, otherDrafts = {}, setAside = [] } = latest();
    const written = records.same(draft, startingDraft) ? [] : [draft];
    const anew = { visitor, setAside: [...setAside, ...Object.values(otherDrafts), ...written] };
    return [view, anew, `${error.message} It starts again.`];
  }
}

async function recover(error, query, how) {
  if (!error.isFinal) {
    const take = () => go(query, how);
    return tell(error.message, { isError: true, offer: "Try again", take });
  }
  const { first } = document.body.dataset;
  const isOurs = /^\?(env=\w+)?$/.test(query) && tabs.has(query.slice(5) || first);
  if (isOurs && how !== "recover") await go(query, "recover", { isFresh: true });
  else if (!isOurs && !open) await go("?", "replace");
  tell(`That ${isOurs ? "episode can't go on" : "link doesn't work"}. ${error.message}`, { isError: true });
}

async function showTasks(query, how) {
  const wasOpen = !document.getElementById("tasks").hidden;
  open = null;
  showOnly("tasks");
  setAddress(query, how);
  document.querySelector("[data-tab=tasks]").href = query;
  await catalog.show(query, wasOpen && how === "replace");
  if (how === "arrive") scrollTo(0, history.state?.scrolled ?? 0);
}

function offerTheWayBack(record) {
  if (record.done || record === open.record || !records.hasWork(record)) return;
  const take = () => go(record.address);
  tell("Your work on the last episode is kept.", { offer: "Go back to it", take });
}

function showOnly(name) {
  for (const tab of document.querySelectorAll(".tab")) tab.hidden = tab.id !== name;
  for (const link of document.querySelectorAll("[data-tab]")) {
    link.ariaCurrent = link.dataset.tab === name ? "page" : null;
  }
}

function setAddress(query, how) {
  const address = theme ? `${query}&__theme=${theme}` : query;
  if (how === "push" && address !== location.search) history.pushState(null, "", address);
  else history.replaceState(history.state, "", address);
}

// Without what a Space or a tracker adds.
function ownQuery(search) {
  const isOurs = ([name]) => OURS.test(name) || PLACE.includes(name);
  return `?${new URLSearchParams([...new URLSearchParams(search)].filter(isOurs))}`;
}

function newEpisode() {
  const chosen = (name) => open.element.querySelector(`.toolbar [name=${name}]`).value;
  const options = { env: open.env, pack: chosen("pack"), difficulty: chosen("difficulty") };
  go(`?${new URLSearchParams(options)}`, "push", { isFresh: true });
}

async function copy(button) {
  const text = button.closest(".snippet").querySelector("pre");
  getSelection().selectAllChildren(text);
  // Over plain HTTP there is no clipboard, and the text is left selected.
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  const button = event.target.closest("button:not([aria-disabled=true])");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(ownQuery(link.search));
  } else if (button?.matches("[data-new]") && event.detail < 2) newEpisode();
  else if (button?.matches("[data-copy]")) copy(button).catch(() => {});
});
document.addEventListener("change", ({ target }) => {
  if (open && target.matches(".toolbar select")) newEpisode();
});
document.addEventListener("submit", (event) => event.preventDefault());
const arrive = () => go(ownQuery(location.search), "arrive");
addEventListener("popstate", arrive);
// A page that the browser had put away has not heard what other windows saved meanwhile.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  open?.leave();
  arrive();
});
records.watch((record) => open?.record.link === record.link && open.follow(record));
arrive();
