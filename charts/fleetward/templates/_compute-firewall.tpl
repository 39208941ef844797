{{/* What the ComputeFirewall controller needs. _controllers.tpl describes the parts. */}}
{{- define "fleetward.compute-firewall" -}}
clusterRules:
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources: [computefirewalls]
    verbs: [get, list, watch, patch]
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources: [computefirewalls/status]
    verbs: [patch]
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources: [computenetworks]
    verbs: [list, watch]
  - apiGroups: [iam.cnrm.cloud.google.com]
    resources: [iamserviceaccounts]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [computefirewalls.compute.cnrm.cloud.google.com]
    verbs: [get, list, watch]
  {{- /* To give way to an older release. */}}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [fleetward-compute-firewall]
    verbs: [get, list, watch]
  {{- /* Config Connector's pauses, and the sign that it is installed. */}}
  - apiGroups: [core.cnrm.cloud.google.com]
    resources: [configconnectors, configconnectorcontexts]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [statefulsets]
    resourceNames: [cnrm-deletiondefender]
    verbs: [list, watch]
{{- with .Values.computeFirewall }}
env:
  {{- $pairs := list }}
  {{- range $namespace, $projects := .allowedProjects }}
  {{- range $projects }}
  {{- $pairs = append $pairs (printf "%s=%s" $namespace .) }}
  {{- end }}
  {{- end }}
  {{- $missing := `set computeFirewall.allowedProjects, as in {net: [host-prod]}; {"*": ["*"]} lets any namespace manage any project` }}
  - {name: FLEETWARD_ALLOWED_PROJECTS, value: {{ join "," $pairs | required $missing | quote }}}
  {{- with .endpoint }}
  - {name: FLEETWARD_COMPUTE_ENDPOINT, value: {{ quote . }}}
  {{- end }}
  {{- with .credentialsSecretName }}
  - {name: GOOGLE_APPLICATION_CREDENTIALS, value: /etc/fleetward/google/key.json}
volumes:
  - name: google
    secret:
      secretName: {{ quote . }}
      defaultMode: 0440
volumeMounts:
  - {name: google, mountPath: /etc/fleetward/google, readOnly: true}
  {{- end }}
{{- end }}
{{- end }}
