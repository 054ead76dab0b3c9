# What we know of particular providers. docs/providers.md describes the fields.

- name: kubeadm
  hooks: [kcp-cleanup]
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [KubeadmControlPlane]
      waitsForWorkers: true
      # A Warning Event while each new Machine joins.
      routine: &preflight-wait
        - { reason: ControlPlaneUnhealthy, message: "Waiting for control plane to pass preflight checks*" }

- name: docker
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [DockerCluster, DockerMachine, DockerMachinePool, DevCluster, DevMachine, DevMachinePool]
      finalizers: [docker*.infrastructure.cluster.x-k8s.io]

- name: aws
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSCluster]
      waitsFor: [AWSMachine]
      normal: &only-public-subnets
        - { message: "No private subnets available, skipping NAT gateways" }
      references:
        - { at: spec.identityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSMachine, AWSMachinePool]
      needs: [AWSCluster, AWSManagedControlPlane.controlplane.cluster.x-k8s.io]
      routine:
        - { reason: NoInstanceFound }
        - { reason: ASGNotFound }
        - { reason: "*DeletionInProgress" }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSMachine]
      stateFields: [status.instanceState]
      # While the instance is pending.
      routine:
        - { reason: InstanceNotReady }
        - { reason: ELBAttachFailed, message: instance not running }
        - { reason: FailedAttachControlPlaneELB, message: "*instance is not running" }
    - group: bootstrap.cluster.x-k8s.io
      names: [EKSConfig, NodeadmConfig]
      routine:
        - { message: Control plane is not initialized yet }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSClusterControllerIdentity]
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSManagedCluster, ROSACluster]
      followsControlPlane: true
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSClusterRoleIdentity]
      references:
        - { at: spec.sourceIdentityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSClusterStaticIdentity]
      references:
        - { at: spec.secretRef, role: credential, kind: Secret, inControllerNamespace: true }
    - group: controlplane.cluster.x-k8s.io
      names: [AWSManagedControlPlane]
      stuckAfter: 30m
      normal: *only-public-subnets
      waitsFor:
        - AWSMachine.infrastructure.cluster.x-k8s.io
        - AWSMachinePool.infrastructure.cluster.x-k8s.io
        - AWSManagedMachinePool.infrastructure.cluster.x-k8s.io
      references:
        - { at: spec.identityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSManagedMachinePool, ROSAMachinePool]
      finalizers:
        - awsmanagedmachinepools.infrastructure.cluster.x-k8s.io
        - rosamachinepools.infrastructure.cluster.x-k8s.io
      stuckAfter: 30m
    - group: infrastructure.cluster.x-k8s.io
      names: [AWSManagedMachinePool]
      needs: [AWSManagedControlPlane.controlplane.cluster.x-k8s.io]
    - group: infrastructure.cluster.x-k8s.io
      names: [ROSAMachinePool]
      # Its controller removes the finalizer when the control plane is gone.
      needs: []
    - group: controlplane.cluster.x-k8s.io
      names: [ROSAControlPlane]
      stuckAfter: 1h
      references:
        - { at: spec.identityRef, role: credential }
        - { at: spec.credentialsSecretRef, role: credential, kind: Secret }

# No `deletes`: which of its Azure Service Operator objects a cluster deletes depends on who manages
# the resource group, so only those that are deleting count.
- name: azure
  foreignFinalizers:
    - { name: azurecluster.infrastructure.cluster.x-k8s.io/*, owner: the Azure provider }
    - { name: azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io/*, owner: the Azure provider }
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names:
        - AzureCluster
        - AzureMachine
        - AzureMachinePool
        - AzureMachinePoolMachine
        - AzureManagedCluster
        - AzureManagedControlPlane
        - AzureManagedMachinePool
        - AzureASOManagedCluster
        - AzureASOManagedControlPlane
        - AzureASOManagedMachinePool
      deployment: capz-*
      # Warning Events that advise another kind of identity.
      normal:
        - { reason: VMIdentityNone }
        - { reason: AzureClusterIdentity, message: "*deprecated*" }
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureCluster, AzureManagedControlPlane]
      stuckAfter: 30m
      references:
        - { at: spec.identityRef, role: credential, kind: AzureClusterIdentity }
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureClusterIdentity]
      references:
        - at: spec.clientSecret
          role: credential
          kind: Secret
          when: { path: spec.type, is: [ServicePrincipal, ManualServicePrincipal, ServicePrincipalCertificate] }
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureMachinePool]
      finalizers: [machinepool.cluster.x-k8s.io]
      deletes: [AzureMachinePoolMachine]
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureMachinePool, AzureMachinePoolMachine, AzureManagedMachinePool]
      needs: [AzureCluster, AzureManagedControlPlane]
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureASOManagedMachinePool]
      needs: []
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureMachinePoolMachine]
      # Every new Node is not ready at first.
      transient:
        - { reason: NodeConditionsFailed }
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureManagedMachinePool]
      finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureASOManagedCluster, AzureASOManagedMachinePool]
      finalizers: [cluster.cluster.x-k8s.io]
    - group: infrastructure.cluster.x-k8s.io
      names: [AzureManagedCluster, AzureASOManagedCluster]
      followsControlPlane: true
    - group: resources.azure.com
      names: [ResourceGroup]
      provider: infrastructure-azure
      deployment: azureserviceoperator-*
      stuckAfter: 30m
      references: &aso-credential
        - { at: "annotation:serviceoperator.azure.com/credential-from", role: credential, kind: Secret }
    - group: containerservice.azure.com
      names: [ManagedCluster, ManagedClustersAgentPool, FleetsMember, MaintenanceConfiguration]
      # Warnings while the resource above it is being created or updated.
      routine: &aso-wait
        - { reason: WaitingForOwner }
        - { reason: ReconciliationBlocked }
      provider: infrastructure-azure
      deployment: azureserviceoperator-*
      stuckAfter: 30m
      references: *aso-credential
    - group: network.azure.com
      names: [VirtualNetwork, VirtualNetworksSubnet, NatGateway, BastionHost, PrivateEndpoint]
      routine: *aso-wait
      provider: infrastructure-azure
      deployment: azureserviceoperator-*
      references: *aso-credential
    - group: kubernetesconfiguration.azure.com
      names: [Extension]
      routine: *aso-wait
      provider: infrastructure-azure
      deployment: azureserviceoperator-*
      references: *aso-credential

- name: gcp
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [GCPManagedCluster]
      followsControlPlane: true
    - group: infrastructure.cluster.x-k8s.io
      names: [GCPCluster, GCPManagedCluster]
      references:
        - { at: spec.credentialsRef, role: credential, kind: Secret }
    - group: infrastructure.cluster.x-k8s.io
      names: [GCPMachine, GCPMachinePool]
    - group: infrastructure.cluster.x-k8s.io
      names: [GCPManagedControlPlane, GCPManagedMachinePool]
      stuckAfter: 30m
      # A failed delete turns these conditions False, which looks like "not deleting".
      failures:
        - { type: GKE*Deleting, reason: "*ReconciliationFailed" }
      needs: [GCPManagedCluster, GCPManagedControlPlane]

- name: vsphere
  foreignFinalizers:
    - { name: vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection, owner: the vSphere provider }
    - { name: vspherecluster/infrastructure.cluster.x-k8s.io, owner: the vSphere provider }
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [VSphereCluster]
      waitsFor: [VSphereMachine]
      # Before vCenter 7 there is no anti-affinity, and the cluster works without it.
      normal:
        - { message: "vCenter version * does not support cluster modules" }
      references:
        - { at: spec.identityRef, role: credential }
    - group: infrastructure.cluster.x-k8s.io
      names: [VSphereClusterIdentity]
      references:
        - { at: spec.secretName, role: credential, kind: Secret, inControllerNamespace: true }
    - group: infrastructure.cluster.x-k8s.io
      names: [VSphereMachine]
      deletes: [VSphereVM]
    - group: infrastructure.cluster.x-k8s.io
      names: [VSphereVM]
      needsCluster: true
    - group: infrastructure.cluster.x-k8s.io
      names: [VSphereMachine, VSphereVM]
      # Success and failure share the reason; only a failure has a message.
      failures: &vm-not-destroyed
        - { type: VirtualMachineProvisioned, reason: Deleting, message: "?*" }
    - group: vmware.infrastructure.cluster.x-k8s.io
      names: [VSphereCluster]
      routine:
        - { message: "*No Ready status for *" }
        - { message: "*does not yet have *VIP assigned*" }
    - group: vmware.infrastructure.cluster.x-k8s.io
      names: [VSphereMachine]
      needs: []
      deletes: [VirtualMachine.vmoperator.vmware.com]
      failures: *vm-not-destroyed
    - group: vmoperator.vmware.com
      names: [VirtualMachine]

- name: openstack
  foreignFinalizers:
    - { name: openstackmachine.infrastructure.cluster.x-k8s.io/ip-claim, owner: the OpenStack provider }
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackCluster, OpenStackMachine, OpenStackServer]
      references:
        - at: spec.identityRef
          role: credential
          kind: Secret
          when: { path: spec.identityRef.type, is: ["", Secret] }
        - at: spec.identityRef
          role: credential
          kind: OpenStackClusterIdentity
          when: { path: spec.identityRef.type, is: [ClusterIdentity] }
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackClusterIdentity]
      references:
        - { at: spec.secretRef, role: credential, kind: Secret }
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackCluster]
      waitsFor: [Machine.cluster.x-k8s.io]
      # Warning Events about optional features. The provider capitalises only a reason's first letter.
      normal:
        - { reason: "Octavia*notfound" }
        - { reason: Skippedcreatemonitor }
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackMachine, OpenStackServer]
      routine:
        - { reason: InstanceNotReady, message: "Waiting for *" }
        - { reason: InstanceNotReady, message: Instance is building }
        - { reason: InstanceNotReady, message: "*: BUILD" }
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackCluster, OpenStackMachine]
      deletes: [OpenStackServer]
    - group: infrastructure.cluster.x-k8s.io
      names: [OpenStackServer]
      needsCluster: true
      stateFields: [status.instanceState]

- name: metal3
  foreignFinalizers:
    - { name: baremetalhost.metal3.io/secret, owner: the Bare Metal Operator }
    - { name: metal3data.infrastructure.cluster.x-k8s.io, owner: the Metal3 provider }
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [Metal3Cluster, Metal3Machine, Metal3DataClaim, Metal3Data]
      # Older releases bundle the IP address manager under the same provider label.
      deployment: "*capm3*"
    - group: infrastructure.cluster.x-k8s.io
      names: [Metal3Cluster]
      waitsFor: [Machine.cluster.x-k8s.io]
    - group: infrastructure.cluster.x-k8s.io
      names: [Metal3Machine]
      stuckAfter: 1h
      references:
        - { at: "annotation:metal3.io/BareMetalHost", role: host, kind: BareMetalHost.metal3.io }
      # Every wait is reported as an error, and Ready repeats it under another reason.
      routine:
        - { message: "*?eprovisioning BareMetalHost, requeuing*" }
        - { message: "*nodeReuseLabelName in not-available state*" }
        - { message: "*?etal3DataClaim is empty*" }
        - { message: "*?aiting for Metal3DataTemplate*" }
        - { message: "*?etal3Data Secret not ready*" }
        - { message: "*could not find node with label*" }
        - { message: "*no Nodes found*" }
        - { message: "*no nodes matching hostnames*" }
      # The workload cluster's API does not answer until its first Machine has booted.
      transient:
        - { message: "*?rror retrieving node*" }
    - group: infrastructure.cluster.x-k8s.io
      names: [Metal3DataClaim, Metal3Data]
      finalizers: [metal3*.infrastructure.cluster.x-k8s.io]
    - group: metal3.io
      names: [BareMetalHost]
      inventory: true
      stuckAfter: 1h
      pauseAnnotations:
        - baremetalhost.metal3.io/paused
        # A host finishes what it is doing before it detaches, unless it is forced to.
        - key: baremetalhost.metal3.io/detached
          when: { path: status.provisioning.state, is: [provisioned, externally provisioned, ready, available] }
        - key: baremetalhost.metal3.io/detached
          when: { path: status.operationalStatus, is: [detached] }
      normal:
        - { type: AvailableForProvisioning }
        # Many BMCs report no health.
        - { type: Healthy, reason: Unknown }
      routine:
        - { reason: NotProvisioned }
        - { reason: Registering }
        - { reason: Servicing }
      errorFields: [status.errorMessage]
      stateFields: [status.provisioning.state, status.operationalStatus, status.errorType]
      references:
        - { at: spec.bmc.credentialsName, role: credential, kind: Secret }
    - group: ipam.metal3.io
      names: [IPClaim, IPAddress]
      deployment: "*ipam*"

- name: rke2
  hooks: [rke2-cleanup, rke2-lb-exclusion]
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [RKE2ControlPlane]
      # Older releases misspelt it.
      finalizers: [rke2.controlplane.cluster.x-k8s.io, rke2.controleplane.cluster.x-k8s.io]
      waitsForWorkers: true
      routine: *preflight-wait
      transient:
        - { reason: ControlPlaneComponentsUnhealthy }
    - group: cluster.x-k8s.io
      names: [Machine]
      # The control plane writes these on its Machines until their Nodes are up.
      transient:
        - { type: AgentHealthy, reason: PodFailed }
        - { type: NodeMetadataUpToDate, message: "*not found" }
        - { type: NodeMetadataUpToDate, message: "*is missing * annotation" }

- name: turtles
  foreignFinalizers:
    - { name: capicluster.turtles.cattle.io, owner: Rancher Turtles }
    - { name: fleet.addons.cluster.x-k8s.io, owner: the Fleet add-on provider }

- name: rancher
  hooks: [rke-bootstrap-cleanup]
  foreignFinalizers:
    - { name: wrangler.cattle.io/*, owner: Rancher }
  kinds:
    - group: rke.cattle.io
      names: [RKECluster, RKEControlPlane, RKEBootstrap, CustomMachine]
      finalizers: [wrangler.cattle.io/*]
    - group: rke-machine.cattle.io
      names: ["*Machine"]
      finalizers: [wrangler.cattle.io/*]
      needs: []
      needsCluster: false
      stateFields: [status.jobName]
      routine:
        - { message: "creating machine * job" }
        - { message: "*ing server [*] of kind (*) for machine * in infrastructure provider" }
      references:
        - { at: spec.common.cloudCredentialSecretName, role: credential, kind: Secret }

- name: hetzner
  foreignFinalizers:
    - { name: infrastructure.cluster.x-k8s.io/caph-secret, owner: the Hetzner provider }
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [HetznerCluster]
      waitsFor: [Machine.cluster.x-k8s.io]
      references:
        - { at: spec.hetznerSecretRef.name, role: credential, kind: Secret }
      # The waits for the endpoint and for the workload cluster's API have the reasons of failures.
      routine:
        - { message: "*load balancer not ready yet*" }
        - { message: "*not yet provided ControlPlane endpoint*" }
      transient:
        - { message: "*(yet)*" }
        - { message: "*target cluster not ready*" }
    - group: infrastructure.cluster.x-k8s.io
      names: [HCloudMachine]
      routine:
        - { reason: NoInstanceFound }
        - { reason: RetryingSSHConnection }
        - { message: "*server locked. Will retry*" }
    - group: infrastructure.cluster.x-k8s.io
      names: [HetznerBareMetalMachine, HetznerBareMetalHost]
      # SSH fails until the rescue system has booted.
      routine:
        - { message: "*will retry: *" }
    - group: infrastructure.cluster.x-k8s.io
      names: [HetznerBareMetalMachine]
      stuckAfter: 30m
      references:
        - at: "annotation:infrastructure.cluster.x-k8s.io/HetznerBareMetalHost"
          role: host
          kind: HetznerBareMetalHost
    - group: infrastructure.cluster.x-k8s.io
      names: [HetznerBareMetalHost]
      inventory: true
      stuckAfter: 30m
      stateFields:
        - status.provisioningState
        - status.errorType
        - spec.status.provisioningState
        - spec.status.errorMessage

- name: kubevirt
  kinds:
    - group: infrastructure.cluster.x-k8s.io
      names: [KubevirtCluster, KubevirtMachine]
      references:
        - { at: spec.infraClusterSecretRef, role: credential, kind: Secret }
    - group: infrastructure.cluster.x-k8s.io
      names: [KubevirtMachine]
      needsCluster: false
      needs: []
      normal:
        - { type: VMLiveMigratable }
      routine:
        - { message: "*VM not bootstrapped yet*" }
      failures:
        - { reason: Unschedulable }

- name: talos
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [TalosControlPlane]
      finalizers: [talos.controlplane.cluster.x-k8s.io]
      # Its health checks fail whenever a Machine is booting or leaving.
      transient:
        - { reason: EtcdClusterUnhealthy }
        - { reason: ControlPlaneComponentsUnhealthy }
        - { reason: ControlPlaneComponentsInspectionFailed }
    - group: infrastructure.cluster.x-k8s.io
      names: [MetalCluster, MetalMachine]
      # Sidero's other Deployment manages the servers.
      deployment: caps-*
      needs: []

- name: k0smotron
  hooks: [kcp-cleanup]
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [K0sControlPlane]
      finalizers: [k0s.controlplane.cluster.x-k8s.io]
      waitsForWorkers: true
    - group: controlplane.cluster.x-k8s.io
      names: [K0smotronControlPlane]
      finalizers: [k0smotron.controlplane.cluster.x-k8s.io]
      deletes: [Cluster.k0smotron.io]
    - group: controlplane.cluster.x-k8s.io
      names: [K0sControlPlane, K0smotronControlPlane]
      # With a connection error, until the workload cluster's API first answers.
      transient:
        - { reason: KubeSystemNamespaceNotAccessible }
    - group: k0smotron.io
      names: [Cluster]
    - group: infrastructure.cluster.x-k8s.io
      names: [RemoteMachine]
      needs: []
      references:
        - { at: spec.sshKeyRef.name, role: credential, kind: Secret }

- name: kamaji
  foreignFinalizers:
    - { name: finalizer.kamaji.clastix.io/datastore-secret, owner: Kamaji }
  kinds:
    - group: controlplane.cluster.x-k8s.io
      names: [KamajiControlPlane]
      finalizers: [ecr.kamaji.clastix.io/finalizer]
      # A wait has the reason Failed, and an error the reason Pending.
      routine:
        - { message: "*enqueue back" }
        - { message: "*unprocessed by Kamaji*" }
      failures:
        - { reason: Pending }
      references:
        - at: spec.deployment.externalClusterReference.kubeconfigSecretName
          role: credential
          kind: Secret
          when: { path: spec.deployment.externalClusterReference.kubeconfigSecretNamespace, is: [""] }
    - group: kamaji.clastix.io
      names: [TenantControlPlane]

- name: hypershift
  kinds:
    - group: hypershift.openshift.io
      names: [HostedControlPlane]
      hostedControllers:
        cluster.x-k8s.io: cluster-api
        infrastructure.cluster.x-k8s.io: capi-provider
        hypershift.openshift.io: control-plane-operator
      # Checks of features that are not in use.
      normal:
        - { type: "Valid*KMSConfig", reason: StatusUnknown }
        - { type: ExternalDNSReachable, reason: StatusUnknown }
        - { type: KubeVirtNodesLiveMigratable }
        - { type: ClusterVersionUpgradeable }
        - { type: ClusterVersionRetrievedUpdates }

- name: tanzu
  foreignFinalizers:
    - { name: tkg.tanzu.vmware.com/addon, owner: Tanzu's add-on manager }

- name: alauda
  foreignFinalizers:
    - { name: capi.cpaas.io/imported, owner: Alauda Container Platform }
