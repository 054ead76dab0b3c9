apiVersion: v2
name: capi-status
description: Tells Cluster API users why a cluster is stuck, over GraphQL and REST
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [cluster-api, graphql, observability]
