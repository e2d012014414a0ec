#!/bin/sh
# Builds the CPU image with no container engine and no registry, then trains and predicts in it.
# Needs root, and Debian's buildah and debootstrap. Arguments go to `buildah build`.
set -eu
cd "$(dirname "$0")/.."

work=$(mktemp -d "${TMPDIR:-/var/tmp}/kgmodels-image-XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs "$@"; }

# A stand-in for python:3.11-slim, which is Debian with Python 3.11. It trusts what this host does.
debootstrap --variant=minbase --include=python3-venv,python-is-python3 bookworm "$work/base" >/dev/null
rm "$work"/base/var/cache/apt/archives/*.deb
cp /etc/ssl/certs/ca-certificates.crt "$work/base/etc/host.crt"
base=$(buildah from scratch)
buildah copy --quiet "$base" "$work/base" /
buildah config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin --env LANG=C.UTF-8 \
    --env PIP_CERT=/etc/host.crt --env NODE_EXTRA_CA_CERTS=/etc/host.crt "$base"
buildah commit --quiet --rm "$base" stand-in

buildah build --build-arg BASE=localhost/stand-in --build-arg DEVICE=cpu --tag kgmodels "$@" .
buildah images kgmodels

buildah run "$(buildah from kgmodels)" -- sh -ec '
    test "$(id -u)" = 10001
    kgmodels serve --port 0 >address &
    trap "kill $!; wait" EXIT
    until [ -s address ]; do kill -0 $!; sleep 1; done
    export KGMODELS_URL=$(grep -o "http://.*" address)
    kgmodels sample countries.csv
    kgmodels train countries.csv dim=32 epochs=5
    kgmodels predict --head Austin --relation located_in -k 1 | grep United_States
'
echo "The image trains and predicts as its own user. Its base was a stand-in."
