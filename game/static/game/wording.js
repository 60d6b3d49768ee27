// What the game says about a view.
export const CONNECTION = {
  online: "",
  reconnecting: "Reconnecting… Your place and what you typed are safe.",
  busy: "The server is slow just now. Your move is on its way.",
  down: "We cannot reach the game. Your place is kept, and we are still trying.",
  replaced: "The game is now open in another tab. Reload this page to play here.",
};

export const NOT_SENT = "That could not be sent. Please try it in another way, or reload the page.";

export const PAUSES = {
  waiting: ["Looking for a partner", "", "Start on my own now"],
  away: ["Welcome back", "You were away for a while, so we put that story back. Your points are safe.", "Continue"],
  no_work: ["Nothing to play right now", "You can look again later, or finish now.", "Look again"],
  finished: ["All done", "", ""],
};

const NOTICES = {
  partner_left: "Your partner has moved on. ",
  partner_slow: "Your last partner took a while, so you moved on. ",
  reported: "The last story was reported, and the researchers will look at it. ",
};

export const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
export const notice = (view) => NOTICES[view.notice] ?? "";

export function mode(view) {
  if (view.phase === "practice") return "Practice. Read the story, guess one clue, then give one. This round does not count.";
  if (!view.story) return "A quick one, without the story: does the clue alone tell you who is meant? If not, say so. This does not change your score.";
  if (view.partner === "online") return notice(view) + "Live with a partner. You describe and guess at the same time, and each right guess scores for both.";
  if (view.partner) return "Your partner has lost their connection. Carry on; they may be back in a moment.";
  if (view.notice === "partner_left") return notice(view) + "Any clues they did not guess go to a later player.";
  const roles = new Set(view.rounds.map((round) => round.role));
  const guessing = roles.has("guess") ? " The clues you guess were written earlier." : "";
  const describing = roles.has("describe") ? " A later player will guess your clues." : "";
  return `${notice(view)}On your own for this story.${guessing}${describing}`;
}

// A mark and a sentence for one round.
export function summary(round, view) {
  const { target, answer } = round;
  const clue = `“${round.clue}”`;
  const later = view.phase === "practice" ? "keeps the rules" : "is kept for a later player";
  return {
    describe: {
      needs_clue: ["✎", `Describe ${target}.`],
      needs_guess: ["…", `Your partner is guessing ${clue} (${target}).`],
      stored: ["→", `${clue} (${target}) ${later}.`],
      right: ["✓", `Your partner got it: ${clue} is ${target}.`],
      wrong: ["✗", `Your partner took ${clue} for ${answer}, not ${target}.`],
      skipped: ["–", `You skipped ${target}.`],
    },
    guess: {
      needs_clue: ["…", "Your partner is writing a clue."],
      needs_guess: ["?", `A clue for you: ${clue}.`],
      needs_hidden_guess: ["?", `A clue without its story: ${clue}.`],
      right: ["✓", `Right! ${clue} is ${target}.`],
      wrong: ["✗", `Not ${answer}: ${clue} was ${target}.`],
      skipped: ["–", "Your partner skipped this one."],
      abandoned: ["–", "Your partner left before this one."],
    },
  }[round.role][round.state];
}

// A heading, a sentence and a button, for when there is nothing to describe or guess.
export function between(view, awaitingClue) {
  if (view.phase === "practice") {
    const how = "The same character can come up more than once in a story, so do not rule anybody out.";
    const length = view.stories_per_game === 1 ? "one story" : `${view.stories_per_game} stories`;
    return ["That's all there is to it", `A game is ${length} long. ${how}`, "Start the game"];
  }
  if (awaitingClue) return ["Your partner is writing a clue", "", ""];
  if (view.ready) return ["Waiting for your partner", "", ""];
  const swept = view.rounds.length === 4 && view.rounds.every((round) => round.state === "right");
  const last = view.stories_done + 1 >= view.stories_per_game;
  const stored = view.rounds.filter((round) => round.state === "stored").length;
  const later = stored ? ` You left ${plural(stored, "clue")} for later players; the finish page shows how many were guessed.` : "";
  const points = `${view.points} points on this story.${later}`;
  return [swept ? "A clean sweep!" : "Story done", points, last ? "Finish" : "Next story"];
}

export function hint({ reason, message, shared }, limit) {
  if (reason) return message;
  return shared.length ? `✓ Allowed. Story words: ${shared.join(", ")} (${shared.length} of ${limit}).` : "✓ Allowed.";
}
