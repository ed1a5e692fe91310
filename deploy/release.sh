#!/usr/bin/env bash
# Builds the release archives, the Python wheels and their checksums into dist/VERSION.
# Needs Go, zip, and Python 3.11 or later with pip.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^v?[0-9][0-9A-Za-z.+-]*$ ]]; then
	echo "usage: deploy/release.sh VERSION [OS/ARCH...], as in deploy/release.sh v1.0.0 linux/amd64" >&2
	exit 2
fi
shift
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}

out=$PWD/dist/$version
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

# The licences of the linked modules, those of the decoders that they embed included.
copy_licences() {
	go list -tags "$2" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/nearset | sort -u |
		while read -r module folder; do
			mkdir -p "$1/$module"
			(cd "$folder" && find . -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' \
				-exec cp --parents --no-preserve=mode {} "$1/$module" \;)
		done
}

# Builds with some tags for GOOS and GOARCH, into a folder of the stage and an archive of that name.
archive() {
	local name=$1 tags=$2
	mkdir "$stage/$name"
	CGO_ENABLED=0 go build -tags "$tags" -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/nearset
	copy_licences "$stage/$name/licenses" "$tags"
	cp internal/server/monitor/asynqmon/*.LICENSE.txt "$stage/$name/licenses/github.com/hibiken/asynqmon" # of its page's scripts
	install -D -m 644 internal/server/web/assets/preact/LICENSE "$stage/$name/licenses/preact/LICENSE"
	# Only tracked files, so that deploy/.env is never shipped.
	git ls-files -z --error-unmatch LICENSE README.md docs deploy | tar -c --exclude '*.go' --null -T - | tar -x -C "$stage/$name"
	if [[ $GOOS == windows ]]; then
		(cd "$stage" && zip -qrX - "$name") >"$out/$name.zip"
	else
		tar -cz --owner=0 --group=0 --numeric-owner -C "$stage" "$name" >"$out/$name.tar.gz"
	fi
}

# Wraps the binary in a folder of the stage in the Python package.
wheel() {
	NEARSET_RELEASE_VERSION=$version NEARSET_RELEASE_FOLDER=$stage/$1 NEARSET_RELEASE_TARGET=$GOOS/$GOARCH \
		python3 -m pip wheel --quiet --no-deps --wheel-dir "$out" ./python
}

for target; do
	export GOOS=${target%/*} GOARCH=${target#*/}
	name=nearset_${version}_${GOOS}_$GOARCH
	# nodynamic turns off the AVIF module's own search for the system's library; imaging/system does that.
	archive "$name" nodynamic
	wheel "$name"
	if [[ $GOOS == linux ]]; then
		# Loading libraries takes glibc. This one needs no C library, and has no neural methods.
		archive "${name}_static" nodynamic,static
	fi
done

cd "$out"
sha256sum nearset[_-]* | tee SHA256SUMS
