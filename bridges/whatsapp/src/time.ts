import { setTimeout as sleep } from "node:timers/promises";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Gives whether `done` came true in time. */
export async function until(done: () => boolean, patience: number): Promise<boolean> {
  const deadline = performance.now() + patience;
  while (!done() && performance.now() < deadline) await sleep(20);
  return done();
}
