{{/* What the ComputeFirewall controller needs. _controllers.tpl describes the parts. */}}
{{- define "fleetward.compute-firewall" -}}
clusterRules:
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources: [computefirewalls]
    verbs: [get, list, watch, patch]
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources: [computefirewalls/status]
    verbs: [patch]
{{- end }}
