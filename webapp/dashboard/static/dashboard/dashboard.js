// Replaces the parts marked `data-live` that have changed, and leaves the rest of the page alone.
const PAUSE = 10_000;
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

function renew(part, fresh) {
  const inUse = part.querySelector(":focus-visible") || (part.contains(getSelection().anchorNode) && !getSelection().isCollapsed);
  if (inUse || drawn.get(part.id) === fresh.innerHTML) return;
  drawn.set(part.id, fresh.innerHTML);
  const folds = part.querySelectorAll("details");
  fresh.querySelectorAll("details").forEach((fold, index) => (fold.open = Boolean(folds[index]?.open)));
  part.replaceChildren(...fresh.childNodes);
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) throw new Error("The dashboard did not load.");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = [...page.querySelectorAll("[data-live]")];
  if (parts.length !== drawn.size) return location.reload(); // the first person has come
  for (const fresh of parts) renew(document.getElementById(fresh.id), fresh);
}

async function keepFresh() {
  if (!document.hidden) document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  setTimeout(keepFresh, PAUSE);
}

if (drawn.size) setTimeout(keepFresh, PAUSE);
document.getElementById("print")?.addEventListener("click", () => print());
