// Files that a checkout holds only a stand-in for. Whichever source asks for one, it is a gap and no mistake.
import { orNothing, StandInError, type Files } from "../core/files.ts";
import type { Problem } from "../core/finding.ts";
import { LEFT_OUT } from "../core/well-known.ts";
import { gapAt } from "../model/gap.ts";
import type { Rendered } from "../model/rendered.ts";
import type { SkipGap } from "../model/source.ts";

const reason = "Git LFS pointers, and files that git-crypt has locked";

const POINTER = {
  reason,
  cause: "unreadable",
  gap: { where: "beside", what: "is only a Git LFS pointer", hint: "run `git lfs pull`" },
} as const;

const LOCKED = {
  reason,
  cause: "encrypted",
  gap: { where: "beside", what: "is locked by git-crypt", hint: "run `git-crypt unlock`" },
} as const;

/** Longer than any pointer. */
const HEAD = 1024;

/** Why a file that starts so is not read, if it is a stand-in. */
export function standInOf(text: string): typeof POINTER | typeof LOCKED | undefined {
  if (text.startsWith("\0GITCRYPT\0")) return LOCKED;
  return /^version https:\/\/git-lfs\.github\.com\/spec\/v1\s+oid \S+\s+size \d+\s*$/.test(text)
    ? POINTER
    : undefined;
}

export function leftOutProblem(shown: string, { what, hint }: SkipGap): Problem {
  return { rule: LEFT_OUT, message: `${shown} ${what}, so what it holds is unknown`, hint };
}

/** The same files, but a stand-in throws a `StandInError`, so that it never passes for content. */
export function refusingStandIns(files: Files): Files {
  function refuse(path: string, bytes: Uint8Array = new Uint8Array()): Uint8Array {
    const skip = standInOf(String.fromCharCode(...bytes.subarray(0, HEAD)));
    if (skip) throw new StandInError(leftOutProblem(files.display(path), skip.gap), skip.cause, bytes);
    return bytes;
  }
  return {
    ...files,
    readBytes: (path) => refuse(path, files.readBytes(path)),
    read(path) {
      const source = orNothing(() => files.read(path));
      if (source && !standInOf(source.text)) return source;
      refuse(
        path,
        orNothing(() => files.readBytes(path)),
      );
      return files.read(path);
    },
  };
}

/** Makes gaps of the errors that a source reported for stand-ins. */
export function excuseStandIns(result: Rendered): Rendered {
  const refused = result.findings.filter(({ rule }) => rule === LEFT_OUT);
  if (refused.length === 0) return result;
  const gaps = refused.map((finding) =>
    gapAt(finding, finding, { cause: finding.hint === LOCKED.gap.hint ? LOCKED.cause : POINTER.cause }),
  );
  const findings = result.findings.filter((finding) => !refused.includes(finding));
  return { ...result, findings, gaps: [...result.gaps, ...gaps] };
}
