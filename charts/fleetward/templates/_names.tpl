{{- define "fleetward.name" -}}
{{- $name := ternary .Release.Name (printf "%s-fleetward" .Release.Name) (contains "fleetward" .Release.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "fleetward.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "fleetward.name" .) -}}
{{- else -}}
{{- required "set serviceAccount.name, since serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end }}

{{- define "fleetward.selector" -}}
app.kubernetes.io/name: fleetward
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "fleetward.labels" -}}
{{ include "fleetward.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "fleetward.metadata" -}}
name: {{ include "fleetward.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "fleetward.labels" . | nindent 2 }}
{{- end }}
