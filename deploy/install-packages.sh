#!/bin/sh
# Installs what this machine lacks for `make run` (argument: run) or `make test` (argument: test).
set -eu

PATH="$PATH:/usr/sbin:/usr/local/sbin"
apt_packages=""
brew_packages=""

has() { command -v "$1" >/dev/null; }

has_postgres() {
    for folder in /usr/lib/postgresql/* /usr/pgsql-* /opt/homebrew/opt/postgresql* /usr/local/opt/postgresql*; do
        [ -x "$folder/bin/postgres" ] && return
    done
    has postgres
}

has_ocr() { tesseract --list-langs 2>/dev/null | grep -cxE 'spa|eng' | grep -qx 2; }

has_chromium() {
    has chromium || has chromium-browser || has google-chrome || [ -d "/Applications/Google Chrome.app" ]
}

has_venv() { python3 -c 'import ensurepip, venv' 2>/dev/null; }

# Takes the apt packages, then the Homebrew ones.
lacks() {
    apt_packages="$apt_packages $1"
    brew_packages="$brew_packages $2"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian starts a server when it installs one. Forgium runs private copies and needs none of them.
stop_system_service() {
    if [ -d /run/systemd/system ]; then
        as_root systemctl disable --now "$1"
    elif [ -x "/etc/init.d/$1" ]; then
        as_root "/etc/init.d/$1" stop
    fi
}

install_with_apt() {
    echo "Installing with apt:$apt_packages"
    as_root apt-get update -qq
    available=""
    for package in $apt_packages; do
        if apt-get install --simulate "$package" >/dev/null 2>&1; then
            available="$available $package"
        else
            echo "apt has no $package on this system; install it another way." >&2
        fi
    done
    # shellcheck disable=SC2086 # One word a package.
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $available
    for package in $available; do
        case $package in postgresql | nats-server | nginx | pgbouncer) stop_system_service "$package" ;; esac
    done
}

install_with_brew() {
    echo "Installing with Homebrew:$brew_packages"
    # shellcheck disable=SC2086 # One word a package.
    brew install $brew_packages
}

has cc || lacks build-essential gcc
has curl || lacks "curl ca-certificates" curl
has_postgres || lacks postgresql postgresql@17
has nats-server || lacks nats-server nats-server
has_ocr || lacks "tesseract-ocr tesseract-ocr-spa tesseract-ocr-eng" "tesseract tesseract-lang"
if [ "${1:-}" = test ]; then
    has nginx || lacks nginx nginx
    has pgbouncer || lacks pgbouncer pgbouncer
    has faketime || lacks faketime libfaketime
    has jq || lacks jq jq
    has_chromium || lacks chromium google-chrome
    has npm || lacks "nodejs npm" node
    has_venv || lacks python3-venv python
fi

if [ -n "$apt_packages" ]; then
    if has apt-get; then
        install_with_apt
    elif has brew; then
        install_with_brew
    else
        echo "There is no apt or Homebrew here. Please install the equivalents of:$apt_packages" >&2
    fi
fi

if ! has cargo; then
    echo "Installing Rust with rustup, under ~/.cargo and ~/.rustup"
    curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path
fi
