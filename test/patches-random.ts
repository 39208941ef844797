// Random objects and patches. The pools are small, so that keys collide and directives meet their targets.

const SCALARS = [
  "web",
  "db",
  "1",
  "true",
  "yes",
  "",
  "{{hub .x hub}}",
  "a: b",
  "two\nlines",
  0,
  7,
  1.5,
  true,
  false,
];

export const SCHEMA = {
  definitions: {
    widget: {
      "x-kubernetes-group-version-kind": [{ group: "example.com", version: "v1", kind: "Widget" }],
      properties: { spec: { $ref: "#/definitions/part" } },
    },
    part: {
      properties: {
        parts: mergedList({ "x-kubernetes-patch-merge-key": "name", items: { $ref: "#/definitions/part" } }),
        links: mergedList({ "x-kubernetes-list-map-keys": ["from", "to", "via"] }),
        tags: mergedList({ items: { type: "string" } }),
        groups: { additionalProperties: { $ref: "#/definitions/part" } },
      },
    },
  },
};

function mergedList(fields) {
  return { type: "array", "x-kubernetes-patch-strategy": "merge", ...fields };
}

function generator(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** One object, named after the seed, with one to three patches. Half of the seeds have flawed list keys. */
export function randomCase(seed: number, kinds: string[]) {
  const random = generator(seed);
  const chance = (odds) => random() < odds;
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const isSloppy = seed % 2 === 0;
  let isPatch = false;

  const scalar = () => pick(SCALARS);
  const map =
    (fields, odds = 0.6) =>
    () => {
      const chosen = Object.entries(fields).filter(() => chance(odds));
      const made = Object.fromEntries(chosen.map(([key, make]) => [key, chance(0.07) ? null : make()]));
      return isPatch && chance(0.12) ? { ...made, $patch: pick(["delete", "replace", "merge"]) } : made;
    };
  const list = (item) => () => {
    const items = Array.from({ length: pick([0, 1, 2, 2, 3, 4]) }, item);
    const directive = isPatch && chance(0.1) && { $patch: pick(["delete", "replace", "merge"]) };
    return directive ? items.toSpliced(pick([0, items.length]), 0, directive) : items;
  };
  const keptKeys = (keys) => (chance(0.1) ? 0 : Math.max(1, Object.keys(keys).length - pick([1, 1, 2])));
  const keyed = (keys, fields) => () => {
    // Only the last keys go missing. Kustomize multiplies an item that lacks an earlier one, and we do not.
    const id = () => Object.entries(keys).slice(0, isSloppy && chance(0.4) ? keptKeys(keys) : undefined);
    const items = list(() => ({
      ...Object.fromEntries(id().map(([k, pool]) => [k, pick(pool)])),
      ...map(fields)(),
      ...(isSloppy && Object.keys(keys).length > 1 && { filler: "never empty" }),
    }))();
    const idOf = (item) => JSON.stringify(Object.keys(keys).map((key) => item[key]));
    return isSloppy && chance(0.5) ? items : [...new Map(items.map((item) => [idOf(item), item])).values()];
  };
  const words = () => Array.from({ length: pick([0, 1, 2, 3]) }, () => pick(["a", "b", "c", "d"]));

  const name = { name: ["a", "b", "c", "d"] };
  const protocol = ["TCP", "UDP"];
  const strings = map({ x: scalar, y: scalar, z: scalar });
  const metadata = map({ labels: strings, annotations: strings, finalizers: words }, 0.4);
  const container = {
    image: scalar,
    args: list(scalar),
    env: keyed(name, { value: scalar }),
    ports: keyed({ containerPort: [53, 80, 443], protocol }, { name: scalar }),
  };
  const podSpec = map({
    containers: keyed(name, container),
    volumes: keyed(name, { secret: strings }),
    tolerations: list(strings),
    topologySpreadConstraints: keyed(
      { topologyKey: ["zone", "host"], whenUnsatisfiable: ["DoNotSchedule", "ScheduleAnyway"] },
      { maxSkew: scalar },
    ),
  });
  const part = (depth) => ({
    size: scalar,
    tags: words,
    links: keyed({ from: ["a", "b"], to: ["a", "b"], via: [1, 2] }, { weight: scalar }),
    ...(depth > 0 && { parts: keyed(name, part(depth - 1)), groups: map({ x: map(part(0)) }) }),
  });
  const embedded = () => ({ apiVersion: "v1", kind: "Pod", spec: podSpec() });
  const bodies = {
    "apps/v1 Deployment": {
      spec: map({ replicas: scalar, template: map({ metadata, spec: podSpec }, 0.9) }, 0.9),
    },
    "v1 Service": {
      spec: map({ ports: keyed({ port: [53, 80, 443], protocol }, { targetPort: scalar }) }, 0.9),
    },
    "v1 ConfigMap": { data: strings },
    "example.com/v1 Gadget": { spec: map({ ...part(1), pod: embedded }) },
    "example.com/v1 Widget": { spec: map(part(1)) },
  };

  const type = pick(kinds);
  const [apiVersion, kind] = type.split(" ");
  const document = () => {
    const { $patch, ...body } = map(bodies[type], 0.95)();
    const { $patch: inMetadata, ...rest } = metadata();
    const namespace = pick([{}, { namespace: "default" }]);
    const directive = inMetadata === "replace" && { $patch: inMetadata };
    const identity = {
      apiVersion,
      kind,
      metadata: { ...rest, ...namespace, ...directive, name: `case-${seed}` },
    };
    return { ...body, ...identity, ...($patch && $patch !== "delete" && { $patch }) };
  };
  const object = document();
  isPatch = true;
  return { object, patches: Array.from({ length: pick([1, 1, 2, 3]) }, document) };
}
