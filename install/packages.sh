# shellcheck shell=bash
# Sourced by the scripts that need system packages.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs the packages whose programs are missing. An argument is PROGRAM or PROGRAM=PACKAGE.
need_programs() {
  local missing=() wanted
  for wanted in "$@"; do
    command -v "${wanted%%=*}" >/dev/null || missing+=("${wanted#*=}")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  if command -v apt-get >/dev/null; then
    # One unreachable source fails the update, but rarely the install.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
  elif command -v dnf >/dev/null; then
    as_root dnf install -y "${missing[@]}"
  elif command -v pacman >/dev/null; then
    as_root pacman -S --needed --noconfirm "${missing[@]}"
  elif command -v zypper >/dev/null; then
    as_root zypper --non-interactive install "${missing[@]}"
  elif command -v apk >/dev/null; then
    as_root apk add "${missing[@]}"
  else
    echo "No known package manager here. Install these, and run this again: ${missing[*]}" >&2
    return 1
  fi
}
