#!/bin/sh
# Packs a built binary as a tarball and, where dpkg is installed, as a Debian package.
# Usage, from the root of the repository: deploy/dist.sh BINARY FOLDER
set -eu
umask 022

binary=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
version=$("$binary" --version | cut -d ' ' -f 2)
name="forgium-$version-$(uname -m)-$(uname -s | tr '[:upper:]' '[:lower:]')"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir "$stage/$name"
install -s "$binary" "$stage/$name/forgium"
# The manual, and the samples that it uses.
tar -cf - --exclude __pycache__ README.md CHANGELOG.md LICENSE docs \
    tests/hosts tests/images/invoice.png services/dev/src/demo/manifest.json \
    services/dev/src/demo/page/page.js | tar -C "$stage/$name" -xf -
tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
echo "$out/$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
root="$stage/deb"
mkdir -p "$root/DEBIAN" "$root/usr/bin" "$root/usr/share/doc"
mv "$stage/$name/forgium" "$root/usr/bin"
mv "$stage/$name" "$root/usr/share/doc/forgium"
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<END
Package: forgium
Version: $version
Architecture: $architecture
Maintainer: The Forgium maintainers
Section: web
Priority: optional
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)), libgcc-s1, ca-certificates
Recommends: postgresql, nats-server, tesseract-ocr, tesseract-ocr-spa
Description: lets an application's chat answer from live data, safely
 Try it with "forgium dev".
END
package="$out/forgium_${version}_$architecture.deb"
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
