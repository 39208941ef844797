import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Queue } from "./queue.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const slowly = () => sleep(100).then(() => ({ result: "done" }));

function started(reconcile, workers = 2) {
  const zero = Date.now();
  const passes: [string, number][] = [];
  const observer = { finished: vi.fn<() => unknown>(), threw: vi.fn<() => unknown>() };
  const logged = (key) => reconcile(passes.push([key, Date.now() - zero]));
  const queue = new Queue({ workers, reconcile: logged }, observer);
  queue.start();
  return { queue, passes, observer, gaps: () => passes.slice(1).map(([, at], i) => at - passes[i][1]) };
}

test("works on each waiting key once, in order, with no more than its workers", async () => {
  const { queue, passes } = started(slowly);
  for (const key of "abcdcc") queue.add(key);
  expect(queue.depth).toBe(2);
  await vi.runAllTimersAsync();
  expect(passes.join(" ")).toBe("a,0 b,0 c,100 d,100");
});

test("a key added during its own pass gets one more, afterwards", async () => {
  const { queue, passes } = started(slowly);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(50);
  queue.add("a");
  queue.add("a");
  await vi.runAllTimersAsync();
  expect(passes.join(" ")).toBe("a,0 a,100");
});

test("keys gather until the start", async () => {
  const reconcile = vi.fn<() => unknown>(slowly);
  const queue = new Queue({ workers: 1, reconcile }, { finished() {}, threw() {} });
  queue.add("a");
  await vi.runAllTimersAsync();
  expect(reconcile).not.toHaveBeenCalled();
  queue.start();
  await vi.runAllTimersAsync();
  expect(reconcile).toHaveBeenCalledOnce();
});

test("retries back off up to two minutes, and start afresh after a success", async () => {
  const { queue, gaps, observer } = started(async (pass) => {
    if (pass === 15) return { result: "done", afterMs: 7 };
    if (pass === 17) return { result: "done" };
    throw new Error("no");
  });
  queue.add("a");
  await vi.runAllTimersAsync();
  const ceilings = [...Array.from({ length: 14 }, (_, i) => Math.min(250 * 2 ** i, 120_000)), 7, 250];
  expect(gaps().map((gap, i) => gap >= ceilings[i] / 2 && gap <= ceilings[i])).toEqual(
    ceilings.map(() => true),
  );
  expect(observer.threw).toHaveBeenCalledTimes(15);
});

test.for([
  { outcome: { result: "stalled" }, gaps: [] },
  { outcome: { result: "stalled", afterMs: 900 }, gaps: [900] },
  { outcome: { result: "retry", afterMs: 60_000 }, gaps: [60_000] },
  { outcome: { result: "done", afterMs: 1e12 }, gaps: [2 ** 31 - 1] },
])("$outcome comes back after $gaps", async ({ outcome, gaps }) => {
  const run = started(async (pass) => (pass === 1 ? outcome : { result: "done" }));
  run.queue.add("a");
  await vi.runAllTimersAsync();
  expect(run.gaps()).toEqual(gaps);
});

test("a change replaces a timed pass", async () => {
  const { queue, gaps } = started(async (pass) => ({
    result: "done",
    afterMs: pass === 1 ? 500 : undefined,
  }));
  queue.add("a");
  await vi.advanceTimersByTimeAsync(20);
  queue.add("a");
  await vi.runAllTimersAsync();
  expect(gaps()).toEqual([20]);
});

test("stopping waits for the pass under way, and leaves nothing behind", async () => {
  const { queue, passes, observer } = started(() => sleep(100).then(() => ({ result: "retry" })), 1);
  for (const key of "aba") queue.add(key);
  const finishedByThen = queue.stop().then(() => observer.finished.mock.calls.length);
  queue.add("c");
  await vi.advanceTimersByTimeAsync(100);
  expect([await finishedByThen, passes.length, vi.getTimerCount()]).toEqual([1, 1, 0]);
});
