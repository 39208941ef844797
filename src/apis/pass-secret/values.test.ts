import { expect, test } from "vitest";
import { readOptions } from "./options.ts";
import { optionFlaws, secretData } from "./values.ts";

function valueOf(entry, spec, key = "a") {
  const data = secretData(new Map([["a", Buffer.from(entry)]]), readOptions({ spec }));
  return Array.isArray(data) ? data[0].reason : Buffer.from(data.get(key), "base64").toString();
}

test.for([
  ["text loses its trailing white space only", " à\r\n\t", {}, " à"],
  ["binary data keeps it", "\0a\n", {}, "\0a\n"],
  ["a first line keeps its spaces, not its CRLF", "a \r\nb", { format: "FirstLine" }, "a "],
  ["a field is found in any case", "x\r\nURL:  https://a:1 \r\n", { field: "url" }, "https://a:1"],
  ["a field may be empty", "x\nnote:", { field: "note" }, ""],
  ["the password line is no field", "user: x\nusername: y", { field: "user" }, "FieldMissing"],
])("%s", ([, entry, options, expected]) => {
  expect(valueOf(entry, { values: { a: options } })).toBe(expected);
});

test.for([
  ['{"é":$(a|json)}', '{"é":"é\\"$(a)"}'],
  ["$( a | urlencode )", "%C3%A9%22%24%28a%29"],
  ["$(a|base64) $$(a) $a", "w6kiJChhKQ== $(a) $a"],
])("the template %s", ([template, expected]) => {
  expect(valueOf('é"$(a)', { templates: { b: template } }, "b")).toBe(expected);
});

test("a template cannot grow without bound", () => {
  for (const b of ["$(a)".repeat(100_000), `$(a${"|json".repeat(100)})`])
    expect(valueOf('"'.repeat(100_000), { templates: { b } })).toBe("TooLarge");
});

test("every mistake in the options is named", () => {
  const spec = { values: { b: {}, a: { field: "x", format: "Raw" } }, templates: { a: "$(c|shout) $(" } };
  expect([...optionFlaws(["a"], readOptions({ spec }))].map(([, message]) => message)).toEqual([
    "values.b is not a key of encryptedData",
    "values.a has both a field and a format",
    "a is a key of both templates and encryptedData",
    "templates.a uses $(c), which is not a key of encryptedData",
    "templates.a uses a filter other than base64, json, urlencode",
    "templates.a has a $( that is never closed",
  ]);
});
