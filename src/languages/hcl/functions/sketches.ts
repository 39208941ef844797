// Encoders and decoders that keep what is known of a value with unknown parts.
import { attempt } from "../evaluate/operands.ts";
import type { CallContext, HclFunction } from "../evaluate/scope.ts";
import { HclError } from "../values/errors.ts";
import { encodeSketch, isFirm, reopened, sketchOf } from "../values/sketch.ts";
import { isMapping, markedIf, type HclValue, type StringValue } from "../values/value.ts";
import { anythingOrNull, hclFunction, text } from "./define.ts";

export function encoder(encode: (value: HclValue, context: CallContext) => StringValue): HclFunction {
  const whole = hclFunction({ takes: [anythingOrNull], gives: { kind: "string" } }, ([value], context) =>
    encode(value, context),
  );
  return (args, context) => {
    const [result, value] = [whole(args, context), args[0]];
    if (result.kind !== "unknown" || !value) return result;
    const sketch = attempt(() => encodeSketch(value, (marked) => encode(marked, context)));
    return sketch instanceof HclError ? result : markedIf(result.sensitive, sketch);
  };
}

export function decoder(decode: (value: StringValue, context: CallContext) => HclValue): HclFunction {
  const whole = hclFunction({ takes: [text] }, ([value], context) => decode(value, context));
  return (args, context) => {
    const [result, sketch] = [whole(args, context), args[0] && sketchOf(args[0])];
    if (result.kind !== "unknown" || !sketch) return result;
    const parsed = attempt(() => reopened(decode(sketch.text, context), sketch, result.basis));
    if (parsed instanceof HclError || !isMapping(parsed)) return result;
    if (isFirm(sketch)) return markedIf(result.sensitive, parsed);
    return { ...result, outline: { kind: "guess", known: parsed } };
  };
}
