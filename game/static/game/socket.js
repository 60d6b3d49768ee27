// A socket that reconnects, and repeats each move until the server has answered it.
import { NOT_SENT } from "./wording.js";

const SYNC_WAITING_MS = 3000;
const SYNC_BUSY_MS = 6000;
const SILENCE_MS = 5000;
const LATE_LINE_MS = 60000;
const SERVER_ERROR = 1011;
const FAILURES_UNTIL_DOWN = 3;
const UNKNOWN_PLAYER = 4401;

export function openSocket({ onFrame, onStatus, isWaiting }) {
  const url = new URL("../socket/", location.href.replace(/^http/, "ws"));
  const unanswered = new Map();
  let socket, askedAt;
  let heardAt = 0;
  let nextRef = 1;
  let failures = 0;
  let gaveUpAt = 0;

  function connect() {
    socket = new WebSocket(url);
    askedAt = Date.now();
    socket.onopen = () => unanswered.forEach(transmit);
    socket.onclose = ({ code }) => {
      if (code === UNKNOWN_PLAYER) return location.reload();
      if (code === SERVER_ERROR) giveUpMoves();
      reconnect();
    };
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      if (frame.type === "replaced") {
        // A line that this page gave up on can reach the server late, and pass for another tab.
        if (Date.now() - gaveUpAt > LATE_LINE_MS) return hangUp("replaced");
        gaveUpAt = 0;
        return reconnect();
      }
      if (frame.type === "unavailable") {
        failures = FAILURES_UNTIL_DOWN;
        return reconnect();
      }
      if (frame.type === "busy") {
        askedAt = Date.now();
        return onStatus("busy");
      }
      if (frame.type === "bad_message") giveUpMoves();
      const move = unanswered.get(frame.ref);
      unanswered.delete(frame.ref);
      heardAt = Date.now();
      // Other frames do not show that a move has arrived.
      if (move || !unanswered.size) askedAt = unanswered.size ? heardAt : null;
      failures = 0;
      onStatus("online");
      onFrame(frame, move);
    };
  }

  // Sent again, they would fail again, and block every other move.
  function giveUpMoves() {
    unanswered.forEach((move) => onFrame({ refusal: { message: NOT_SENT } }, move));
    unanswered.clear();
  }

  function hangUp(status) {
    socket.onclose = socket.onmessage = socket.onopen = null;
    socket.close();
    askedAt = null;
    onStatus(status);
  }

  function reconnect() {
    hangUp(++failures > FAILURES_UNTIL_DOWN ? "down" : "reconnecting");
    setTimeout(connect, Math.min(250 * 2 ** failures, 2000) * (0.5 + Math.random() / 2));
  }

  function transmit(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  }

  // A sync makes good any notice that was lost, and no answer to it shows that the line is dead.
  setInterval(() => {
    const quietFor = Date.now() - heardAt;
    if (askedAt) {
      if (Date.now() - askedAt <= SILENCE_MS) return;
      gaveUpAt = Date.now();
      reconnect();
    } else if (socket.readyState === WebSocket.OPEN) {
      if (quietFor < (isWaiting() ? SYNC_WAITING_MS : SYNC_BUSY_MS)) return;
      askedAt = Date.now();
      transmit({ type: "sync" });
    }
  }, 250);

  connect();
  return {
    ask: transmit,
    isBusy: () => unanswered.size > 0,
    move(move) {
      const ref = nextRef++;
      unanswered.set(ref, { ...move, ref });
      if (socket.readyState === WebSocket.OPEN) askedAt ??= Date.now();
      transmit(unanswered.get(ref));
    },
  };
}
