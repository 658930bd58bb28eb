#!/bin/sh
# For the Makefile and rehearse_binder.sh.
#   environment.sh active FILE...         print the active environment's folder, if it has the files' pinned packages
#   environment.sh installer              print the command of whichever installer is to hand, fetching one if need be
#   environment.sh create FOLDER FILE...  create an environment there
#   environment.sh add FOLDER FILE...     install the files' packages into that environment
set -eu

active() {
  python=$(command -v python) || return 0
  prefix=$(dirname "$(dirname "$python")")
  [ -d "$prefix/conda-meta" ] && [ "$prefix" != "$PWD/.conda" ] || return 0
  for pin in $(sed -n 's/^  - \([a-z0-9_.-]*\)=\([0-9a-z_.]*\).*/\1-\2/p' "$@"); do
    set -- "$prefix/conda-meta/$pin"[.-]*.json
    [ -e "$1" ] || return 0
  done
  echo "$prefix"
}

fetch_micromamba() {
  echo "No micromamba, mamba or conda was found. Getting micromamba through py-rattler." >&2
  if python3 -m pip --version >/dev/null 2>&1; then
    installer=python3
  else
    python3 -m venv .tools/venv
    installer=.tools/venv/bin/python
  fi
  "$installer" -m pip install --quiet --upgrade --target .tools/rattler "py-rattler>=0.15,<1" >&2
  PYTHONPATH=.tools/rattler "$installer" scripts/fetch_micromamba.py "$PWD/.tools/micromamba" >&2
}

# The entries of the files' dependencies at this indent: conda's packages at 2, pip's at 6.
packages() {
  indent=$1
  shift
  for file in "$@"; do sed -n "/^dependencies:/,\$s/^ \{$indent\}- \([^ :]*\)\( .*\)\{0,1\}\$/\1/p" "$file"; done
}

installer() {
  for tool in micromamba mamba conda .tools/micromamba/bin/micromamba; do
    command -v "$tool" >/dev/null && break
  done
  command -v "$tool" >/dev/null || fetch_micromamba
  echo "$tool"
}

# The three installers read environment files differently, but agree on a list of packages.
# shellcheck disable=SC2046
fill() {
  action=$1 prefix="$PWD/${2:?}"
  shift 2
  tool=$(installer)
  set -f
  "$tool" "$action" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge $(packages 2 "$@")
  [ -z "$(packages 6 "$@")" ] || "$prefix/bin/python" -m pip install --quiet $(packages 6 "$@")
}

create() {
  echo "Creating the environment $PWD/${1:?}. This takes a few minutes, once."
  rm -rf "${PWD:?}/$1"
  fill create "$@"
}

add() {
  echo "Adding packages to the environment $PWD/${1:?}."
  fill install "$@"
}

"$@"
