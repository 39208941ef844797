// Helm runs Go's text/template with Sprig, so it is the reference for both.
import fc from "fast-check";
import { expect, test } from "vitest";
import { FAILS, helms, ours, UNKNOWN } from "./support/go-templates.ts";
import { describeWith } from "./support/programs.ts";
import { GENERATORS } from "./support/template-probes.ts";

const lines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("´", "`"));

const RENDERED = lines(String.raw`
a {{- 1 -}} b {{- /* c */ -}} c {{-3}}
{{ 0x1F }} {{ 0o17 }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ 1e3 }} {{ 0x1p-2 }} {{ 'é' }} {{ '\n' }} {{ 1+2i }} {{ .5 }}
{{ "\x41\101\u00e9\U0001F600\t" }} {{ ´a\n´ }} {{ len "é" }} {{ index "é" 0 | printf "%T %v" }}
{{ 1000000.0 }} {{ 100000.0 }} {{ 0.00001 }} {{ 9223372036854775807 }} {{ add 9223372036854775807 1 }}
{{ define "t" }}[{{ . }}{{ $ }}]{{ end }}{{ template "t" 1 }}{{ block "b" 2 }}<{{ . }}>{{ end }}
{{ define "down" }}{{ if . }}{{ . }}{{ template "down" sub . 1 }}{{ end }}{{ end }}{{ template "down" 3 }}
{{ if 0 }}a{{ else if "" }}b{{ else }}c{{ end }}{{ with 0 }}a{{ else with 5 }}{{ . }}{{ end }}
{{ range 3 }}{{ . }}{{ end }}{{ range $i := add 1 1 }}{{ typeOf $i }}{{ end }}{{ range 0 }}{{ else }}none{{ end }}
{{ range $k, $v := dict "b" 1 "a" 2 "B" 3 }}{{ $k }}{{ $v }}{{ end }}
{{ range 2 }}a{{ range list }}{{ else }}{{ break }}{{ end }}b{{ range list }}{{ else }}{{ continue }}{{ end }}c{{ end }}
{{ or 0 "" "x" (fail "no") }} {{ and 1 0 (fail "no") }} {{ 3 | and 1 }}
{{ eq 1 2 1 }} {{ eq (add 1 1) 2 }} {{ lt "a" "b" }} {{ eq nil nil }} {{ eq (index dict "a") "x" }} {{ ge (semver "1.2.3").Minor 2 }}
{{ repeat 2.0 "a" }} {{ round 1.26 1 1 }} {{ has 1 (list (add 0 1)) }} {{ (dict "a" (dict "b" 1)).a.b }}
{{ printf "%[2]s %[1]s %s|%5.2f|%-4d|%04d|%q|%x" "a" "b" }} {{ printf "%d" "a" 1 }} {{ printf "%" }} {{ printf "%.0f %.0f %.2f" 0.5 2.5 0.125 }}
{{ dig "a" "b" "none" (dict "a" (dict "b" 1)) }} {{ dig "a" "c" "none" (dict "a" dict) }} {{ keys (dict "b" 1 "a" 2) | sortAlpha }} {{ values (dict "a" 1) }}
{{ $d := dict }}{{ $e := $d }}{{ $c := deepCopy $d }}{{ $_ := set $d "__proto__" 1 }}{{ $e }}{{ $c }}{{ hasKey $d "constructor" }}
{{ (split "." "a.b")._1 }} {{ splitn "." 2 "a.b.c" }} {{ index (split "." "a") "_4" | quote }} {{ mustFromJson "[1000000, 1]" }}
{{ "\xff\x00" | b64enc }} {{ "/wA=" | b64dec | sha256sum }} {{ trunc 1 "é" | mustToJson }} {{ "<é\u2028>" | mustToJson }} {{ "<" | toRawJson }}
{{ $v := semver "v1.2.3-rc.1+b5" }}{{ $v }} {{ $v.Original }} {{ $v.Prerelease }} {{ $v.IncPatch }} {{ semver "1.4" | $v.Compare }} {{ $v.LessThan (semver "1.2.3") }} {{ mustToJson $v }}
{{ $t := toDate "2006-01-02T15:04:05Z07:00" "2024-02-29T23:59:58.5+02:00" }}{{ $t }} {{ $t.UTC }} {{ $t.Month }} {{ $t.Weekday }} {{ $t.YearDay }} {{ $t.AddDate 1 0 1 }} {{ mustToJson $t }} {{ $t.Unix }}
{{ $t := toDate "2006-01-02" "2024-01-02" }}{{ $u := dateModify "-90m1.5s" $t }}{{ $u }} {{ $t.Sub $u }} {{ ($t.Sub $u).Hours }} {{ $t.After $u }} {{ htmlDate $u }}
{{ toDate "2006-01-02" "2023-02-29" }} {{ duration "3725" }} {{ duration (int64 59) }} {{ duration 59 }} {{ durationRound "49h" }} {{ durationRound "24h" }}
{{ derivePassword 1 "long" "password" "user" "example.com" }} {{ derivePassword 2 "maximum" "password" "user" "example.com" }} {{ derivePassword 3 "long" "p" "u" "s" }} {{ derivePassword 1 "other" "" "" "" }}
{{ decryptAES "secretkey" "30tEfhuJSVRhpG97XCuWgz2okj7L8vQ1s6V9zVUPeDQ=" }}
{{ abbrevboth 5 10 "1234 5678 9123 4567" }} {{ wrap 5 "one two three fourteen x" }} {{ snakecase "Bld4Floor3rd HTTP2xx" }} {{ nindent 2 "a\nb" }}
`);

const REFUSED = lines(String.raw`
{{ eq 1 1.0 }}
{{ eq 1 "1" }}
{{ eq list list }}
{{ lt true false }}
{{ until (add 1 1) }}
{{ upper 1 }}
{{ upper nil }}
{{ len 1 }}
{{ index (list 1) 1 }}
{{ hasKey (split "." "a") "_0" }}
{{ slice "abc" 1 }}
{{ range "abc" }}{{ end }}
{{ range $i, $x := 2 }}{{ end }}
{{ (dict "a" nil).a.b }}
{{ (dict "a" "text").a.b }}
{{ 1 2 }}
{{ nil }}
{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}
{{ /* comment */ }}
{{ 'ab' }}
{{ 9223372036854775808 }}
{{ break }}
{{ template "none" }}
{{ div 1 0 }}
`);

/** Helm erases `<no value>` from what it renders. */
const expected = (probe) => ours(probe).replaceAll("<no value>", "");

function disagreements(probes) {
  const theirs = helms(probes);
  return probes
    .map((probe, i) => ({ probe, ours: expected(probe), helm: theirs[i] }))
    .filter((each) => each.ours !== each.helm);
}

const COUNT = Number(process.env.TEMPLATE_PROBES ?? 400);

describeWith(["helm"], "templates agree with Helm", () => {
  test("on what fixed probes print", () => {
    expect(RENDERED.filter((probe) => ours(probe) === FAILS)).toEqual([]);
    expect(disagreements(RENDERED)).toEqual([]);
  });

  test("on which fixed probes fail", () => {
    expect(REFUSED.filter((probe) => ours(probe) !== FAILS)).toEqual([]);
    expect(disagreements(REFUSED)).toEqual([]);
  });

  test.for(Object.keys(GENERATORS))("on generated %s", (name) => {
    const count = name === "functions" ? 5 * COUNT : COUNT;
    const probes = [...new Set(fc.sample(GENERATORS[name], { seed: 8, numRuns: count }))];
    const rendered = probes.filter((probe) => ![FAILS, UNKNOWN].includes(ours(probe)));
    // Each failure costs a run of Helm, so only a sample of them is tried.
    const failing = probes.filter((probe) => ours(probe) === FAILS).slice(0, count / 100);
    expect(rendered.length).toBeGreaterThan(probes.length / 3);
    expect([...disagreements(rendered), ...failing.flatMap((probe) => disagreements([probe]))]).toEqual([]);
  });
});
