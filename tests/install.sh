#!/bin/sh
# Installs Forgium in each of the three ways, outside the checkout, and asks the demo a question.
# Under root it also asks as "nobody". Run it with `make test-install`, on Linux.
set -eu

checkout=$(pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"

mkdir "$stage/tarball"
tar -C "$stage/tarball" --strip-components 1 -xzf target/dist/forgium-*.tar.gz
dpkg-deb --extract target/dist/forgium_*.deb "$stage/deb"
cargo install --locked --git "file://$checkout" --root "$stage/cargo" forgium

# Takes a binary, then a user.
ask() (
    home=$(mktemp -d "$stage/home.XXXXXX")
    chown "$2" "$home"
    cd "$home"
    become=""
    [ "$2" = "$(id -un)" ] || become="setpriv --reuid=$2 --regid=$(id -g "$2") --clear-groups"
    mkfifo ready
    # shellcheck disable=SC2086 # A command and its options.
    $become env -i HOME="$home" PATH="$PATH" FORGIUM_EMBEDDING_MODEL=none RUST_LOG=warn \
        "$1" dev --json --listen 127.0.0.1:0 >ready &
    trap 'kill $!; wait' EXIT
    read -r login <ready
    FORGIUM_AGENT_BASE_URL=$(echo "$login" | jq -r .base_url) \
        FORGIUM_AGENT_API_KEY=$(echo "$login" | jq -r .api_key) \
        "$1" chat --json "¿Cuál es el email de Juan Pérez?" >reply
    jq -e '.outcome == "answered" and (.text | contains("@"))' reply >/dev/null
    echo "${1#"$stage/"} answered, as $2"
)

for binary in tarball/forgium deb/usr/bin/forgium cargo/bin/forgium; do
    ask "$stage/$binary" "$(id -un)"
    [ "$(id -u)" != 0 ] || ask "$stage/$binary" nobody
done
