# What the brokers of the cluster named "weir" need, in the namespace that this is applied to.
# For another kubernetes.cluster, change the Secret's name below to <cluster>.peer-secret.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: weir-broker
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: weir-broker
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update]
  - apiGroups: [weir.dev]
    resources: [metadatashards]
    verbs: [list, watch, create, update]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [weir.peer-secret]
    verbs: [get]
  # Kubernetes cannot limit "create" to one name. Leave this rule out if you create the Secret yourself.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: weir-broker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: weir-broker
subjects:
  - kind: ServiceAccount
    name: weir-broker
