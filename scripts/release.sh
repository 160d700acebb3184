#!/bin/sh
# Builds release archives into dist/, with their checksums. Needs Go, tar, zip, and sha256sum or shasum.
#
#   scripts/release.sh [VERSION [OS/ARCH...]]
#
# VERSION is git's description of the commit by default. The default targets are Linux, macOS and
# Windows, each on amd64 and arm64. DIST names another folder for the archives.
set -eu
cd "$(dirname "$0")/.."

version=${1:-$(git describe --tags --always --dirty)}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "${DIST:=dist}"
dist=$(cd "$DIST" && pwd)
# The tag leaves out the manual-page writer of the command-line library, which only slows start-up.
tags=urfave_cli_no_docs

for target; do
	os=${target%/*} arch=${target#*/}
	name=pinn-$version-$os-$arch
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -tags $tags \
		-ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/pinn
	scripts/notices.sh "$stage/$name/third-party" "$target" $tags
	for file in README.md LICENSE CHANGELOG.md docs configs/*.toml configs/*.csv scripts/sweep-*.sh \
		python/pyproject.toml python/pinn/*.py python/pinn/py.typed; do
		[ ! -e "$file" ] || tar -cf - "$file" | tar -xf - -C "$stage/$name"
	done
	if [ "$os" = windows ]; then
		archive=$name.zip
		(cd "$stage" && zip -qr "$archive" "$name")
	else
		archive=$name.tar.gz
		tar -czf "$stage/$archive" -C "$stage" "$name"
	fi
	mv "$stage/$archive" "$dist/"
	echo "$DIST/$archive"
done

cd "$dist"
if command -v sha256sum >/dev/null; then
	sha256sum "pinn-$version"-* >"SHA256SUMS-$version"
else
	shasum -a 256 "pinn-$version"-* >"SHA256SUMS-$version"
fi
