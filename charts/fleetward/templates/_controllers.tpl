{{/* The enabled controllers, with commas between. */}}
{{- define "fleetward.controllers" -}}
{{- $names := list -}}
{{- if .Values.passSecret.enabled }}{{ $names = append $names "pass-secret" }}{{ end -}}
{{- if .Values.computeFirewall.enabled }}{{ $names = append $names "compute-firewall" }}{{ end -}}
{{- required "set passSecret.enabled or computeFirewall.enabled" (join "," $names) -}}
{{- end }}

{{/*
Each controller has a file _NAME.tpl whose template "fleetward.NAME" gives a map of lists: clusterRules,
namespaceRules, env, volumes and volumeMounts, all optional. This joins those of the enabled controllers.
*/}}
{{- define "fleetward.needs" -}}
{{- $all := dict "clusterRules" list "namespaceRules" list "env" list "volumes" list "volumeMounts" list -}}
{{- range $name := splitList "," (include "fleetward.controllers" .) -}}
{{- range $part, $items := include (printf "fleetward.%s" $name) $ | fromYaml -}}
{{- if not (hasKey $all $part) }}{{ fail (printf "_%s.tpl gave %s: %v" $name $part $items) }}{{ end -}}
{{- /* Two empty lists would join to nil, on which a later concat fails. */ -}}
{{- with $items }}{{ $_ := set $all $part (concat (get $all $part) .) }}{{ end -}}
{{- end -}}
{{- end -}}
{{- toYaml $all -}}
{{- end }}
