// Counts how the text got into the box. It keeps no keys, and none of the text.
const COUNTS = ["typed", "pasted", "pastes", "deleted", "seconds", "left"];
const LONGEST_PAUSE_SECONDS = 30;

export function recordTyping(box, field, storageKey) {
  const earlier = [field.dataset.stored, localStorage.getItem(storageKey)].map((json) => JSON.parse(json ?? "{}"));
  const record = Object.fromEntries(COUNTS.map((name) => [name, Math.max(...earlier.map((r) => r[name] ?? 0))]));
  let before = box.value;
  let removed = "";
  let lastEdit = -Infinity;

  function save() {
    field.value = JSON.stringify({ ...record, seconds: Math.round(record.seconds) });
    localStorage.setItem(storageKey, field.value);
  }

  // Phone keyboards, IMEs and dictation send no usable keys, and rewrite whole words. So the
  // amount comes from comparing the texts, and only the kind of edit from the event.
  box.addEventListener("input", ({ inputType = "", timeStamp }) => {
    const [gone, added] = difference(before, box.value);
    if (/^insertFrom(Paste|Drop|Yank)/.test(inputType)) {
      const moved = removed.includes(added.slice(added.length / 4, (3 * added.length) / 4)) && added.length <= removed.length;
      if (!moved && !before.includes(added)) {
        record.pasted += added.length;
        record.pastes += 1;
      }
    } else if (inputType.startsWith("insert")) {
      record.typed += added.length;
    }
    if (/^deleteBy(Cut|Drag)/.test(inputType)) removed = gone;
    if (!inputType.startsWith("history")) record.deleted += gone.length;
    const pause = (timeStamp - lastEdit) / 1000;
    if (pause < LONGEST_PAUSE_SECONDS) record.seconds += pause;
    [before, lastEdit] = [box.value, timeStamp];
    save();
  }, { capture: true });

  addEventListener("blur", () => {
    record.left += 1;
    save();
  });
  save();
}

function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let start = 0;
  let end = 0;
  while (start < most && before[start] === after[start]) start++;
  while (end < most - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [before, after].map((text) => text.slice(start, text.length - end));
}
