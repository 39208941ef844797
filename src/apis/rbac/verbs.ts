/** Those of requests, then those that the API server and admission ask about on the side. */
export const RESOURCE_VERBS: readonly string[] = [
  ..."get list watch create update patch delete deletecollection".split(" "),
  ..."bind escalate impersonate approve sign attest use proxy".split(" "),
  "request-serviceaccounts-token-audience",
  "unsafe-delete-ignore-read-errors",
];

/** A request for a path is authorized by its HTTP method. */
export const PATH_VERBS: readonly string[] = ["get", "put", "post", "head", "options", "delete", "patch"];
