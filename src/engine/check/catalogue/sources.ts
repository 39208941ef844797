import type { RuleInfo } from "../../../model/rule.ts";

/** What finding and reading files and YAML can report, whatever their format. */
export const SOURCE_RULES: readonly RuleInfo[] = [
  {
    id: "source/duplicate-object",
    severity: "error",
    title: "One object is defined twice in a source",
    explanation:
      "Two objects with the same kind, namespace and name cannot both be built, or written to one folder.",
    fix: "Keep one of the two, and use a patch to change it.",
  },
  {
    id: "source/encoding",
    severity: "error",
    title: "A file is not UTF-8 text",
    explanation:
      "Legacy code pages are not read. YAML and JSON may be UTF-16 with a byte-order mark, but Kustomize then reads only the first document, and Terraform and `pass` take UTF-8 alone.",
    fix: "Save the file as UTF-8.",
  },
  {
    id: "source/incomplete-object",
    severity: "error",
    title: "An object lacks its apiVersion, kind or name",
    explanation: "Without them it cannot be applied or told from others.",
    fix: "Add the field, or correct its spelling.",
  },
  {
    id: "source/left-out",
    severity: "warning",
    title: "A file that may hold objects was not read",
    explanation:
      "It is encrypted, a pointer, a link that cannot be followed, a submodule, a chart, a template or a program, and is named by a source, deployed or beside manifests. It may grant anything, and pruning by the rest would delete its objects.",
    fix: "Unlock, fetch or render it before the run. If it is for no cluster, move it out of the deployed folder.",
  },
  {
    id: "source/limit",
    severity: "error",
    title: "Input is larger than a limit",
    explanation: "The limits are far above real use, and keep a hostile file from exhausting the machine.",
    fix: "Split the input into smaller parts.",
  },
  {
    id: "source/missing-file",
    severity: "error",
    title: "A source names a file that does not exist",
    explanation: "The objects that the file would give are missing from the analysis.",
    fix: "Create the file, or correct the path.",
  },
  {
    id: "source/no-root",
    severity: "error",
    title: "A path holds nothing that can be read",
    explanation: "No manifest, kustomization, generator config, Terraform root or store was found there.",
    fix: "Name a folder or file with sources.",
  },
  {
    id: "source/outside-repository",
    severity: "error",
    title: "A source refers to a file outside its repository",
    explanation:
      "Sources may read only their own repository, through `..` and symbolic links too, so that reviewing a stranger's change cannot expose other files.",
    fix: "Move the file into the repository. Outside Git, run from a folder that holds every source.",
  },
  {
    id: "source/unreadable",
    severity: "error",
    title: "A file cannot be read",
    explanation: "The system refused it, for its permissions or a loop of symbolic links.",
    fix: "Check the path, its permissions and any link on the way.",
  },
  {
    id: "yaml/duplicate-key",
    severity: "error",
    title: "A key appears twice in one map",
    explanation:
      "Kustomize refuses the file, and kubectl silently takes the last. In a plain manifest, a `yaml_body` or a raw template it is a warning.",
    fix: "Remove one, or put `---` between them if they belong to different objects.",
  },
  {
    id: "yaml/limit",
    severity: "error",
    title: "YAML is nested too deeply, or its aliases expand too far",
    explanation: "A value that contains itself is refused too.",
    fix: "Flatten the document, or use fewer aliases.",
  },
  {
    id: "yaml/not-an-object",
    severity: "error",
    title: "A YAML document is not a map",
    explanation: "A manifest holds objects, not a list or a piece of text.",
    fix: "Write each object as a map with `apiVersion` and `kind`, and separate objects with `---`.",
  },
  {
    id: "yaml/syntax",
    severity: "error",
    title: "A file is not valid YAML",
    explanation: "None of the file's objects are read.",
    fix: "Correct the indentation, quote or bracket that the finding names.",
  },
  {
    id: "yaml/unquoted-template",
    severity: "error",
    title: "A value starts with an unquoted `{{`",
    explanation: "YAML reads that as a map, not as a template.",
    fix: "Put the whole value in single quotes.",
  },
  {
    id: "source/failed",
    severity: "error",
    title: "Rendering a root failed unexpectedly",
    explanation:
      "That is a fault of fleetward or of a program that it runs. The other roots are still analysed.",
    fix: "Run again with `FLEETWARD_DEBUG=1` to see where.",
  },
  {
    id: "source/git-failed",
    severity: "info",
    title: "Git could not list the ignored files",
    explanation: "They are read along with the others.",
    fix: "Install git, and check that `git status` works in the folder.",
  },
  {
    id: "source/ignored-input",
    severity: "warning",
    title: "A source names a file that is absent, and that Git ignores",
    explanation: "It is taken to be supplied at deployment, as files of secrets are. The root is partial.",
    fix: "Create the file before the run, or commit it.",
  },
];
