import { main } from "../cli/main.ts";
import { start } from "./start.ts";

start(main);
