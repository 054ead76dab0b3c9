# The API groups that the service may read. RBAC has no wildcard for a part of a group's name.

# Cluster API
- cluster.x-k8s.io
- addons.cluster.x-k8s.io
- bootstrap.cluster.x-k8s.io
- controlplane.cluster.x-k8s.io
- infrastructure.cluster.x-k8s.io
- ipam.cluster.x-k8s.io
- runtime.cluster.x-k8s.io

# What installs providers
- clusterctl.cluster.x-k8s.io
- operator.cluster.x-k8s.io
- turtles-capi.cattle.io

# The rest of src/domain/providers/table.yaml; a test keeps the two equal
- containerservice.azure.com
- hypershift.openshift.io
- ipam.metal3.io
- k0smotron.io
- kamaji.clastix.io
- kubernetesconfiguration.azure.com
- metal3.io
- network.azure.com
- resources.azure.com
- rke-machine.cattle.io
- rke.cattle.io
- vmoperator.vmware.com
- vmware.infrastructure.cluster.x-k8s.io
