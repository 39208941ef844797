import { main } from "../cli/main.ts";
import { tuneForShortRun } from "./engine.ts";
import { start } from "./start.ts";

if (process.argv[2] !== "operator") tuneForShortRun();
start(main);
