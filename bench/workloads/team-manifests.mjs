// Five manifests of the sort that a platform team gives each of its product teams: about 3 kB in all.

const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

const metadata = (name, team) => `metadata:
  name: ${name}
  namespace: ${team}
  labels:
    example.com/team: ${team}
    app.kubernetes.io/component: ${name}`;

export const deployment = (name, team, n) => `apiVersion: apps/v1
kind: Deployment
${metadata(name, team)}
spec:
  replicas: ${2 + (n % 3)}
  selector:
    matchLabels:
      run: ${name}
  template:
    metadata:
      labels:
        run: ${name}
    spec:
      automountServiceAccountToken: false
      priorityClassName: standard
      containers:
        - name: worker
          image: registry.example.com/${team}/worker:4.${n % 17}.${n % 5}
          command: ["/worker", "--queue=${team}"]
          env:
${repeat(3 + (n % 4), (i) => `            - name: SHARD_${i}\n              value: "${(n * 7919 + i) % 65536}"\n`)}\
          resources:
            limits:
              memory: ${128 * (1 + (n % 6))}Mi
            requests:
              cpu: ${25 * (1 + (n % 9))}m
          livenessProbe:
            periodSeconds: 20
            tcpSocket:
              port: 9000
          securityContext:
            readOnlyRootFilesystem: true
            runAsUser: ${10000 + n}
        - name: log-shipper
          image: registry.example.com/log-shipper:1.${n % 11}
          ports:
            - name: metrics
              containerPort: 9100
`;

const configMap = (team, n) => `apiVersion: v1
kind: ConfigMap
${metadata("worker-config", team)}
data:
  site: '{{hub index .ManagedClusterLabels "site" hub}}'
  version: '{{ fromClusterClaim "kubeversion.open-cluster-management.io" }}'
  tracing: "false"
  queues.ini: |
${repeat(6 + (n % 10), (i) => `    queue_${i}_depth = ${(n * 31 + i * 977) % 9000}\n`)}`;

const networkPolicy = (team, n) => `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
${metadata("egress", team)}
spec:
  policyTypes: [Egress]
  podSelector:
    matchLabels:
      run: worker
  egress:
    - ports:
        - protocol: TCP
          port: 5672
      to:
        - ipBlock:
            cidr: 172.20.${n % 250}.0/24
        - podSelector:
            matchLabels:
              run: broker-${n % 4}
`;

const role = (team, n) => `apiVersion: rbac.authorization.k8s.io/v1
kind: Role
${metadata("on-call", team)}
rules:
  - verbs: [get, list, watch]
    apiGroups: [""]
    resources: [events, endpoints, pods, pods/status]
  - verbs: [get, list, ${n % 2 ? "create" : "delete"}]
    apiGroups: [batch]
    resources: [jobs]
`;

const podMonitor = (team, n) => `# Metrics of ${team}'s workers
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
${metadata("worker", team)}
spec:
  podMetricsEndpoints:
    - port: metrics
      scheme: http
      interval: ${20 + 10 * (n % 4)}s
  selector:
    matchLabels:
      run: worker
`;

/** File name to text. The same `n` always gives the same files. */
export const teamManifests = (team, n) => ({
  "worker.yaml": deployment("worker", team, n),
  "config.yaml": configMap(team, n),
  "egress.yaml": networkPolicy(team, n),
  "on-call.yaml": role(team, n),
  "monitor.yaml": podMonitor(team, n),
});
