import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { loadTemplates } from "../../../apis/ocm/templates/engine.ts";

const offline = await loadTemplates();
const equipped = await loadTemplates({ now: () => Date.UTC(2026, 0, 2), randomBytes });

const render = (templates, action) =>
  templates.renderDefinition(
    { object: { value: `{{ ${action} }}` }, origin: () => ({ file: "p.yaml", line: 1, column: 1 }) },
    { phase: "cluster", lookup: () => ({ status: "absent" }) },
  );

test.for([
  ['now | date "2006-01-02"', /^2026-01-02$/],
  ['toDate "2006-01-02" "2026-01-01" | ago', /^24h0m0s$/],
  ['date "2006" "no time"', /^2026$/],
  ["randAlphaNum 12", /^[A-Za-z\d]{12}$/],
  ["randInt 5 7", /^[56]$/],
  ["uuidv4", /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/],
  ['shuffle "aé"', /^(aé|éa)$/],
  ['encryptAES "key" "text" | decryptAES "key"', /^text$/],
])("%s needs a source of time or chance", ([action, pattern]) => {
  expect(render(offline, action).status).toBe("unknown");
  expect(render(equipped, action)).toMatchObject({
    value: { object: { value: expect.stringMatching(pattern) } },
  });
});

test.for([
  ['genCA "ca" 1', "unknown"],
  ['getHostByName "example.com"', "unknown"],
  ['env "HOME"', "error"],
  ['expandenv "$HOME"', "error"],
])("%s is never run", ([action, status]) => {
  expect(render(equipped, action).status).toBe(status);
});
