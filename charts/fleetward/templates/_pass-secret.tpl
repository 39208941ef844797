{{/* What the PassSecret controller needs. _controllers.tpl describes the parts. */}}
{{- define "fleetward.pass-secret" -}}
{{- $v := .Values.passSecret -}}
{{- /* Each becomes a file, named by the variable's _FILE form. */ -}}
{{- $files := list
  (list "PASS_GPG_KEY" (required "set passSecret.gpg.secretName" $v.gpg.secretName) $v.gpg.key)
  (list "PASS_GPG_PASSPHRASE" $v.gpg.secretName $v.gpg.passphraseKey)
  (list "PASS_SSH_PRIVATE_KEY" $v.ssh.secretName $v.ssh.key)
  (list "PASS_GIT_TOKEN" $v.https.secretName $v.https.tokenKey)
  (list "PASS_GIT_CA" $v.https.secretName $v.https.caKey)
  (list "PASS_WEBHOOK_SECRET" $v.webhook.secretName $v.webhook.key) -}}
{{- $env := dict
  "PASS_GIT_URL" (required "set passSecret.git.url" $v.git.url)
  "PASS_GIT_BRANCH" $v.git.branch
  "PASS_GIT_USERNAME" $v.https.username
  "PASS_SSH_KNOWN_HOSTS" $v.ssh.knownHosts
  "PASS_ALLOWED_SIGNERS" $v.git.allowedSigners
  "PASS_ALLOW_FORCE_PUSH" $v.git.allowForcePush
  "PASS_STRICT_TENANCY" $v.strictTenancy
  "OPERATOR_INTERVAL" $v.interval -}}
{{- $sources := list -}}
{{- $protected := append ($v.protectedSecrets | default list) .Values.computeFirewall.credentialsSecretName -}}
{{- range $file := $files -}}
{{- if and (index $file 1) (index $file 2) -}}
{{- $path := first $file | lower -}}
{{- $items := list (dict "key" (index $file 2) "path" $path) -}}
{{- $sources = append $sources (dict "secret" (dict "name" (index $file 1) "items" $items)) -}}
{{- $protected = append $protected (index $file 1) -}}
{{- $_ := set $env (printf "%s_FILE" (first $file)) (printf "/etc/fleetward/pass/%s" $path) -}}
{{- end -}}
{{- end -}}
{{- $_ := set $env "PASS_PROTECTED_SECRETS" (compact $protected | uniq | join ",") -}}
clusterRules:
  - apiGroups: [secrets.premiscale.com]
    resources: [passsecrets]
    verbs: [get, list, watch, patch]
  - apiGroups: [secrets.premiscale.com]
    resources: [passsecrets/status]
    verbs: [patch]
  - apiGroups: [fleetward.dev]
    resources: [passsecretgrants]
    verbs: [list, watch, patch]
  # To tell an uninstall from the deletion of a PassSecret.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [passsecrets.secrets.premiscale.com]
    verbs: [get]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ .Release.Namespace | quote }}]
    verbs: [get]
  # To find the other releases.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [fleetward-pass-secret]
    verbs: [get, list]
  # RBAC cannot limit these to the Secrets with the operator's label.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  {{- if $v.rolloutRestart }}
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, patch]
  {{- end }}
namespaceRules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [fleetward-pass-secret]
    verbs: [get, update]
env:
  {{- range $name, $value := $env }}
  {{- if $value }}
  - name: {{ $name }}
    value: {{ $value | quote }}
  {{- end }}
  {{- end }}
volumes:
  - name: pass
    projected:
      defaultMode: 0440
      sources: {{ toJson $sources }}
volumeMounts:
  - {name: pass, mountPath: /etc/fleetward/pass, readOnly: true}
{{- end }}
