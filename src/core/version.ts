/** Kept equal to that of package.json by a test. */
export const VERSION = "0.1.0";

/** Why a file that a later fleetward wrote is refused. Undefined for any other version, valid or not. */
export function newerFormat(file: string, version: unknown, known: number): string | undefined {
  if (typeof version !== "number" || !(version > known)) return undefined;
  return `${file} has format version ${version}, and this fleetward reads version ${known}; upgrade fleetward`;
}
