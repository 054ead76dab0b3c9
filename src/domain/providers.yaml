# What we know of particular providers. docs/providers.md describes the fields.

- name: kubeadm
  hooks: [kcp-cleanup]
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [KubeadmControlPlane]
      waitsForWorkers: true

- name: aws
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [AWS*]
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSCluster]
      waitsFor: [AWSMachine]
      references:
        - { at: spec.identityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSClusterRoleIdentity]
      references:
        - { at: spec.sourceIdentityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSClusterStaticIdentity]
      references:
        - { at: spec.secretRef, role: credential, kind: Secret, inControllerNamespace: true }
