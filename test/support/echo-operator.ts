// The real command line, with one more controller. The tests of the runtime bundle it.
import { start } from "../../src/bin/start.ts";
import { main } from "../../src/cli/main.ts";
import { CONTROLLERS } from "../../src/operator/controller-table.ts";
import { echo } from "./echo-controller.ts";

const idle = { settings: [], crds: () => [], prepare: async () => ({ start() {} }) };
Object.assign(CONTROLLERS, { echo: async () => echo, idle: async () => idle });
start(main);
