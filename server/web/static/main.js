// From the address to what is on the screen, and back.
import { Catalog } from "./catalog.js";
import { Controls as FormControls } from "./form.js";
import { dismiss, tell } from "./notice.js";
import * as records from "./records.js";
import { ask, pageUrl } from "./server.js";
import { resume, Tab } from "./tab.js";

const OURS = /^(env|pack|difficulty|task|task_id|split|index|seed|like|at|tab|q|page)$/i;
const theme = document.documentElement.dataset.theme;
const tabs = new Map();
let open = null; // the tab whose episode is on the screen
let turn = 0;

const catalog = new Catalog(document.getElementById("tasks"), (query, how) => go(query, how));
for (const element of document.querySelectorAll(".tab[data-first-difficulty]")) {
  const own = "script" in element.dataset && (await import(`./${element.id}.js`));
  const keepTheAddress = ({ record }) => setAddress(record.address, "replace");
  tabs.set(element.id, new Tab(element, own.Controls ?? FormControls, keepTheAddress));
}

// `how` is "push", "replace", or "arrive" if the browser is at that address already.
async function go(query, how = "push", { isFresh = false } = {}) {
  const [mine, left] = [++turn, open];
  const given = new URLSearchParams(query);
  if (how === "push") history.replaceState({ scrolled: scrollY }, "");
  dismiss();
  left?.leave();
  if (given.get("tab") === "tasks") return showTasks(query, how);
  try {
    const [view, record] = await episodeAt(given, isFresh);
    if (mine !== turn) return;
    const before = left?.record;
    open = tabs.get(view.ticket.arguments.env);
    showOnly(open.env);
    open.show(view, record);
    if (given.has("task") || given.has("like")) open.record.openedBy = query;
    open.save();
    records.forgetTheOldest();
    setAddress(view.address, how);
    if (how !== "arrive") open.revealWhatIsNew();
    if (how === "push" && left === open) offerTheWayBack(before);
  } catch (error) {
    if (mine !== turn) return;
    left?.stay();
    await recover(error, query, how);
  }
}

async function episodeAt(given, isFresh) {
  const env = given.size === 1 ? given.get("env") : given.size ? null : document.body.dataset.first;
  const query = `?${given}`;
  const isIt = (record) =>
    env
      ? record.env === env
      : [record.address, record.link, !record.done && record.openedBy].includes(query);
  const record = isFresh ? undefined : records.all().find(isIt);
  if (record) return [await resume(record), record];
  const first = tabs.get(env)?.element.dataset.firstDifficulty;
  const begin = first ? `?${new URLSearchParams({ env, difficulty: first })}` : query;
  const view = await ask("open", { page_url: pageUrl, query: begin });
  // The same episode under another link, which would otherwise be saved over its progress.
  const twin = records.all().find((old) => old.link === view.link && records.hasWork(old));
  return twin ? episodeAt(new URLSearchParams(twin.link), false) : [view, undefined];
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
  const parameters = [...new URLSearchParams(search)].filter(([name]) => OURS.test(name));
  return `?${new URLSearchParams(parameters)}`;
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
addEventListener("pageshow", ({ persisted }) => persisted && arrive());
records.watch((record) => open?.record.link === record.link && open.follow(record));
arrive();
