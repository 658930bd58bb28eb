#!/bin/sh
# The browser tests need Chromium (or Chrome) and its driver. Find them, install them, or say how to.
set -eu

found() {
    for program in "$@"; do
        [ -n "$program" ] && command -v "$program" >/dev/null 2>&1 && return 0
    done
    return 1
}

ready() {
    found "${CHROMIUM:-}" chromium chromium-browser google-chrome && found "${CHROMEDRIVER:-}" chromedriver
}

ready && exit 0
if [ "$(id -u)" = 0 ] && found apt-get; then
    echo "Installing Chromium for the browser tests."
    { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        chromium chromium-driver >/dev/null; } || true
    ready && exit 0
fi
cat >&2 <<'END'
The browser tests need Chromium and chromedriver on PATH.
  Debian:  sudo apt-get install chromium chromium-driver
  Fedora:  sudo dnf install chromium chromedriver
Elsewhere, install Chrome and the chromedriver of the same version, and set CHROMIUM and CHROMEDRIVER to them.
END
exit 1
