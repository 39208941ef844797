{{- /* Templates, because Helm never upgrades what is in a chart's crds/ folder. */ -}}
{{- if .Values.crds.install }}
{{- range $controller := splitList "," (include "fleetward.controllers" .) }}
{{- range $.Files.Get (printf "definitions/%s.json" $controller) | mustFromJson }}
{{- /* Deleting a CRD deletes all of its objects. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
---
{{ toYaml (merge . (dict "metadata" (dict "annotations" $keep))) }}
{{- end }}
{{- end }}
{{- end }}
