// Unpacks what src/view/scene.cpp packs.

/**
 * @param {number[]} numbers
 * @returns {Frame}
 */
export function frameOf([time, x, z, pitch, rate, front, rear, speed, request, ...contacts]) {
  return {
    time: time / 1000,
    x,
    z,
    pitch: pitch / 10,
    rate: (rate * Math.PI) / 1800,
    front: front / 10,
    rear: rear / 10,
    speed: speed / 1000,
    request: request / 1000,
    contacts,
  };
}

/** @param {Track} track */
export function framesOf(track) {
  /** @type {number[]} */
  let before = [];
  return track.frames.map((changes) => {
    before = changes.map((change, i) => change + (before[i] ?? 0));
    return frameOf(before);
  });
}

/**
 * The index of the last item that is not after `time`, or 0.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} timeOf
 * @param {number} time
 */
export function indexAt(items, timeOf, time) {
  let low = 0;
  for (let high = items.length - 1; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if (timeOf(items[middle]) <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * With the pose between two frames, so that slow motion is smooth.
 * @param {Frame[]} frames
 * @param {number} time
 */
export function frameAt(frames, time) {
  const index = indexAt(frames, (frame) => frame.time, time);
  const frame = { ...frames[index] };
  const next = frames[index + 1];
  if (!next || time <= frame.time) return frame;
  const share = (time - frame.time) / (next.time - frame.time);
  for (const key of /** @type {const} */ (["x", "z", "pitch", "front", "rear"]))
    frame[key] += share * (next[key] - frame[key]);
  frame.time = time;
  frame.rate = next.rate;
  return frame;
}

/**
 * The cells of a scan: the known ones as points, and the x of the others.
 * @param {Scan} scan
 */
export function cellsOf([, first, last, rises]) {
  /** @type {{ known: number[], unknown: number[] }} */
  const cells = { known: [], unknown: [] };
  let z = 0;
  rises.forEach((rise, i) => {
    const x = Math.round(first + ((last - first) * i) / Math.max(rises.length - 1, 1));
    if (rise === null) cells.unknown.push(x);
    else cells.known.push(x, (z += rise));
  });
  return cells;
}
