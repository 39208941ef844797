{{/* What the PassSecret controller needs. _controllers.tpl describes the parts. */}}
{{- define "fleetward.pass-secret" -}}
clusterRules:
  - apiGroups: [secrets.premiscale.com]
    resources: [passsecrets]
    verbs: [get, list, watch, patch]
  - apiGroups: [secrets.premiscale.com]
    resources: [passsecrets/status]
    verbs: [patch]
env:
  - name: PASS_GIT_URL
    value: {{ required "set passSecret.git.url" .Values.passSecret.git.url | quote }}
  - name: PASS_GIT_BRANCH
    value: {{ .Values.passSecret.git.branch | quote }}
  - name: PASS_GPG_KEY_FILE
    value: /etc/fleetward/gpg/key
volumes:
  - name: gpg
    secret:
      secretName: {{ .Values.passSecret.gpg.secretName | quote }}
      defaultMode: 0440
volumeMounts:
  - {name: gpg, mountPath: /etc/fleetward/gpg, readOnly: true}
{{- end }}
