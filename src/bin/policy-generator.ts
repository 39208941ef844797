import { main } from "../cli/policy-generator.ts";
import { start } from "./start.ts";

start(main);
