// Keeps the alerts at the top of each console page, and the status page's table, up to date.
const PATIENCE = 5000;
const FAILURES = 2; // in a row, so that a blip raises no alarm
const { parts, socket } = document.getElementById("system-alerts").dataset;
const silent = document.getElementById("system-silent");
const database = document.getElementById("system-database");

async function renewParts() {
  const response = await fetch(parts, { signal: AbortSignal.timeout(PATIENCE) });
  database.hidden = !(response.status === 503 && response.headers.has("Retry-After")); // not a proxy's
  if (!database.hidden) return true;
  if (response.redirected) return true; // signed out
  if (!response.ok) return false;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of [...page.body.children]) {
    const part = document.getElementById(fresh.id);
    // Left alone if it is the same, or a screen reader would say it again.
    if (part && part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  return true;
}

// Goes a player's way, through the proxy, and is then told that it is no player.
function gameAnswers() {
  const UNKNOWN_PLAYER = 4401;
  return new Promise((resolve) => {
    const trial = new WebSocket(location.origin.replace("http", "ws") + socket);
    trial.onclose = ({ code }) => resolve(code === UNKNOWN_PLAYER || !silent.hidden || !database.hidden);
    setTimeout(() => trial.close(), PATIENCE);
  });
}

async function watch(works, alert, pause) {
  for (let failures = 0; ; await new Promise((wake) => setTimeout(wake, failures ? 2000 : pause))) {
    if (document.hidden) continue;
    failures = (await works().catch(() => false)) ? 0 : failures + 1;
    alert.hidden = failures < FAILURES;
  }
}

watch(renewParts, silent, 2000);
watch(gameAnswers, document.getElementById("system-sockets"), 10_000);
