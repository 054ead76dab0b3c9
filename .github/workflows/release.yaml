# On a tag such as v1.2.3: archives for four platforms, the image and the chart.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
      - id: names
        name: Check that the tag is the crate's version
        run: |
          version="${GITHUB_REF_NAME#v}"
          grep -qxF "version = \"$version\"" Cargo.toml || { echo "Cargo.toml's version is not $version"; exit 1; }
          echo "version=$version" >>"$GITHUB_OUTPUT"
          # Registries take only lower case.
          echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"

  archive:
    needs: check
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-26-intel, macos-26]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/release archive
      - name: Diagnose a recording on a musl image and on an old glibc one
        if: runner.os == 'Linux'
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP" capi-status
          for image in alpine:3 ubuntu:16.04; do
            docker run --rm -v "$RUNNER_TEMP/capi-status:/capi-status:ro" -v "$PWD/recordings:/recordings:ro" "$image" \
              /capi-status why -A -f /recordings/paused-cluster/snapshot.yaml.gz | grep paused
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/

  image:
    needs: [check, archive]
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, processor: amd64 }
          - { runner: ubuntu-24.04-arm, processor: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.check.outputs.registry }}/capi-status:${{ needs.check.outputs.version }}-${{ matrix.processor }}
    steps:
      - uses: actions/checkout@v5
      - run: docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" -t "$IMAGE" .
      - run: docker run --rm "$IMAGE" --version
      - name: Push the image
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE"

  publish:
    needs: [check, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      REGISTRY: ${{ needs.check.outputs.registry }}
      VERSION: ${{ needs.check.outputs.version }}
      RELEASE_IMAGE: ${{ needs.check.outputs.registry }}/capi-status
      RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: scripts/release index
      - name: Give both images one tag, and push the chart
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$RELEASE_IMAGE:$VERSION" "$RELEASE_IMAGE:$VERSION"-{amd64,arm64}
          helm="$(scripts/tools helm)/helm"
          "$helm" registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          "$helm" push "dist/capi-status-$VERSION.tgz" "oci://$REGISTRY/charts"
      - name: Publish the files
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease=${{ contains(github.ref_name, '-') }}
