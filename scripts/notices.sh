#!/bin/sh
# Collects into a new folder the licences of all that is linked into pinn for one target.
#
#   scripts/notices.sh DIR OS/ARCH [TAGS]
#
# It fails on a module whose licence go-licenses does not know or forbids.
set -eu
case $1 in /*) out=$1 ;; *) out=$PWD/$1 ;; esac
cd "$(dirname "$0")/.."

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
GOBIN=$tools go install github.com/google/go-licenses/v2@v2.0.1

# The tool cannot classify freetype's choice of two licences, or all of arrow's list. Both are copied below.
freetype=github.com/golang/freetype
arrow=github.com/apache/arrow/go/arrow
CGO_ENABLED=0 GOOS=${2%/*} GOARCH=${2#*/} GOFLAGS=-tags=${3:-} GOROOT=$(go env GOROOT) \
	"$tools/go-licenses" save ./cmd/pinn --save_path "$out" --ignore "pinn,$freetype,$arrow" 2>"$tools/log" ||
	{
		cat "$tools/log" >&2
		exit 1
	}

# add MODULE FILE... copies what the tool leaves out: it takes one licence for each module.
add() {
	module=$1
	shift
	source=$(go list -m -f '{{.Dir}}' "$module")
	for file; do
		mkdir -p "$out/$module/$(dirname "$file")"
		cp -R "$source/$file" "$out/$module/$file"
		chmod -R u+w "$out/$module" # the module cache is read-only
	done
}
add $freetype LICENSE AUTHORS licenses/ftl.txt
add $arrow LICENSE.txt
add codeberg.org/go-fonts/liberation LICENSE-SIL
add golang.org/x/image font/gofont/ttfs/README
add gonum.org/v1/gonum THIRD_PARTY_LICENSES
mkdir "$out/go"
cp "$(go env GOROOT)/LICENSE" "$out/go/"

cat >"$out/README.txt" <<'TEXT'
The pinn program includes other people's work, under the terms in this folder.
These terms cover that work, and not pinn itself.

- Each Go module has a folder of its name. go/ is for Go's runtime and standard library.
- The Liberation fonts are under codeberg.org/go-fonts/liberation/LICENSE-SIL.
- The Go fonts are under golang.org/x/image/font/gofont/ttfs/README.
- pinn is based in part on the work of the FreeType Team (https://freetype.org), which it
  uses under the FreeType License, github.com/golang/freetype/licenses/ftl.txt.
TEXT
