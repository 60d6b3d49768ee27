const [root, list, pane, said, why, help, reason] = ["review", "list", "case", "said", "why", "help", "reason"].map(
  (id) => document.getElementById(id),
);
const undoable = root.dataset.undoable.split(" ").filter(Boolean).reverse();
const rows = () => [...list.querySelectorAll("li[data-id]")];
const box = (row) => row.querySelector("input");
const selected = () => rows().filter((row) => box(row).checked);
const count = (cases) => (cases.length === 1 ? "1 case" : `${cases.length} cases`);
let at = 0;

// Keys are handled in turn, so that each acts on the case that the one before it brought up.
let turn = Promise.resolve();
function inTurn(action) {
  turn = turn.then(action).catch((error) => say(error.message, true));
}

function say(message, failed = false) {
  said.textContent = message;
  said.classList.toggle("failed", failed);
}

async function load(url, into) {
  const response = await fetch(url, { headers: { "HX-Request": "true" } });
  if (!response.ok || response.redirected) throw new Error("That could not be loaded. Reload the page.");
  into.innerHTML = await response.text();
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": root.dataset.csrf };
  const response = await fetch(root.dataset.decisions + path, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  await refresh([rows()[at]?.dataset.id]);
  throw new Error(answer.detail ?? `The server answered ${response.status}. Check the case and try again.`);
}

async function show(index) {
  const all = rows();
  at = Math.max(0, Math.min(index, all.length - 1));
  all.forEach((row, place) => row.setAttribute("aria-current", place === at));
  if (!all.length) return pane.replaceChildren();
  all[at].scrollIntoView({ block: "nearest" });
  await load(all[at].dataset.url, pane).catch((error) => {
    pane.replaceChildren();
    throw error;
  });
  all[at].dataset.version = pane.firstElementChild.dataset.version;
}

// Moves to the first of these cases that is still listed.
async function refresh(ids) {
  await load(location.href, list);
  const listed = rows().map((row) => row.dataset.id);
  await show(ids.map((id) => listed.indexOf(String(id))).find((place) => place >= 0) ?? at);
}

async function decide(verdict) {
  const chosen = selected().length ? selected() : rows().slice(at, at + 1);
  if (!chosen.length || (verdict === "exclude" && !(await askWhy(chosen)))) return;
  const cases = chosen.map(({ dataset }) => ({ id: dataset.id, version: dataset.version }));
  const decision = await post("", { verdict, cases, reason: verdict === "exclude" ? reason.value : "" });
  undoable.push(decision.id);
  await refresh(rows().slice(at).filter((row) => !chosen.includes(row)).map((row) => row.dataset.id));
  say(`${verdict === "keep" ? "Kept" : "Excluded"} ${count(decision.cases)}.`);
}

function askWhy(chosen) {
  const inHand = chosen.length === 1 && chosen[0] === rows()[at] && pane.firstElementChild;
  document.getElementById("why-title").textContent = `Exclude ${count(chosen)}`;
  document.getElementById("usual").textContent = inHand
    ? `If you leave it empty: “${inHand.dataset.reason}”`
    : "If you leave it empty, each gets the reason that fits its evidence.";
  reason.value = why.returnValue = "";
  why.showModal();
  return new Promise((resolve) => why.addEventListener("close", () => resolve(why.returnValue), { once: true }));
}

async function undo() {
  if (!undoable.length) return say("There is nothing to undo.");
  const decision = await post(`${undoable.at(-1)}/undo/`, {}).catch((error) => {
    if (!(error instanceof TypeError)) undoable.pop(); // refused, rather than never sent
    throw error;
  });
  undoable.pop();
  await refresh(decision.cases);
  say(`Undone for ${count(decision.cases)}.`);
}

function toggle(some) {
  const checked = some.some((row) => !box(row).checked);
  for (const row of some) box(row).checked = checked;
  say(`${count(selected())} selected.`);
}

const ACTIONS = {
  j: () => show(at + 1),
  k: () => show(at - 1),
  a: () => decide("keep"),
  e: () => decide("exclude"),
  x: () => toggle(rows().slice(at, at + 1)),
  "*": () => toggle(rows()),
  u: undo,
  "?": () => help.showModal(),
};
const buttons = new Map([...root.querySelectorAll("[data-key]")].map((button) => [button.dataset.key, button]));
for (const [key, button] of buttons) button.addEventListener("click", () => inTurn(ACTIONS[key]));

addEventListener("keydown", (event) => {
  const typing = event.target.closest("select, textarea, input:not([type=checkbox])");
  const held = event.repeat && !"jk".includes(event.key);
  if (typing || held || why.open || help.open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!buttons.has(event.key)) return;
  event.preventDefault();
  event.stopPropagation(); // Unfold has keys of its own
  buttons.get(event.key).click();
}, { capture: true });

list.addEventListener("click", ({ target }) => {
  if (target.closest("button")) inTurn(() => show(rows().indexOf(target.closest("li"))));
});
inTurn(() => show(0));
