import { expect, onTestFinished, test, vi } from "vitest";
import { onEarlyExit } from "./early-exit.ts";

test("signals are caught only while a clean-up is pending", () => {
  const before = process.listenerCount("SIGHUP");
  const [first, second] = [onEarlyExit(() => {}), onEarlyExit(() => {})];
  first();
  expect(process.listenerCount("SIGHUP")).toBe(before + 1);
  second();
  expect(process.listenerCount("SIGHUP")).toBe(before);
});

test("a program's own handler decides on the first signal, even if it then removes itself", () => {
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  onTestFinished(() => kill.mockRestore());
  const [stop, cleanUp] = [vi.fn<() => void>(), vi.fn<() => boolean>(() => true)];
  process.once("SIGHUP", stop);
  onTestFinished(onEarlyExit(cleanUp));

  process.emit("SIGHUP", "SIGHUP");
  expect(stop).toHaveBeenCalledOnce();
  expect(cleanUp).not.toHaveBeenCalled();
  expect(kill).not.toHaveBeenCalled();

  process.emit("SIGHUP", "SIGHUP");
  expect(cleanUp).toHaveBeenCalledOnce();
  expect(kill).toHaveBeenCalledExactlyOnceWith(process.pid, "SIGHUP");
});
