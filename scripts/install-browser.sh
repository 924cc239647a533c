#!/bin/sh
# Provides Chromium and the fonts that the agent was trained on: what is already there, else Debian's
# packages where apt can be used, else Playwright's download. Then adds fallback fonts for instructions.
set -eu
python=$1
fonts="fonts-liberation fonts-dejavu-core fonts-wqy-microhei"
fallback_packages="fonts-noto-core fonts-noto-color-emoji"
fallback_directory=$("$python" -c 'from pix2act.imaging.fonts import FALLBACK_FONT_DIRECTORY as path; print(path)')

has_browser() {
    "$python" -c 'import sys; from pix2act.browser.chromium import find_browser; sys.exit(not find_browser())'
}

has_fonts() {
    for family in "Liberation Sans" "DejaVu Sans Mono" "WenQuanYi Micro Hei"; do
        fc-list "$family" 2>/dev/null | grep -q . || return 1
    done
}

update_package_lists() {
    command -v apt-get >/dev/null || return 1
    if [ "$(id -u)" = 0 ]; then as_root=env; elif sudo -n true 2>/dev/null; then as_root="sudo env"; else return 1; fi
    $as_root apt-get update -qq
}

install_packages() {
    update_package_lists || return 1
    echo "Installing $*"
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# These are unpacked outside fontconfig's search path and never installed as packages: Chromium would use them too,
# and pages would differ from the frames that the agent was trained on.
has_fallback_fonts() {
    [ -f "$fallback_directory/NotoSansDevanagari-Regular.ttf" ] && [ -f "$fallback_directory/NotoColorEmoji.ttf" ]
}

unpack_fallback_fonts() (
    command -v apt-get >/dev/null || exit 1
    echo "Unpacking $fallback_packages into $fallback_directory"
    temporary_directory=$(mktemp -d) || exit 1
    trap 'rm -rf "$temporary_directory"' EXIT
    cd "$temporary_directory" || exit 1
    download_packages 2>/dev/null || { update_package_lists && download_packages; } || exit 1
    for package in ./*.deb; do dpkg-deb --extract "$package" . || exit 1; done
    mkdir -p "$fallback_directory" &&
        find . -type f \( -name '*-Regular.ttf' -o -name NotoColorEmoji.ttf \) -exec cp -t "$fallback_directory" {} +
)

download_packages() {
    # shellcheck disable=SC2086
    apt-get download -qq $fallback_packages
}

# shellcheck disable=SC2086
has_fonts || install_packages fontconfig $fonts || echo "Please install these fonts, or pages will look different: $fonts"
has_browser || install_packages chromium-headless-shell || "$python" -m playwright install --only-shell chromium
has_fallback_fonts || unpack_fallback_fonts ||
    echo "For instructions in Indic scripts, Thai or emoji, copy the Noto fonts to $fallback_directory"
