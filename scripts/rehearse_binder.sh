#!/bin/bash
# Rehearse Binder on Linux x86-64, without Docker: build the environment by repo2docker's steps, then run each
# notebook of the last commit in a clean copy, within Binder's memory.
#
#   scripts/rehearse_binder.sh [--megabytes LIMIT] [notebooks/NAME.ipynb ...]
#
# Everything goes into BINDER_DIR (default .conda-binder). The environment there is built again only when
# environment.yml has changed. The system packages, RStudio and Shiny of a real image are left out.
# If your mirror of conda-forge lacks packages of repo2docker's lock file, name them in BINDER_WITHOUT.
set -euo pipefail
REPO2DOCKER=2026.4.0 MAMBA=2.3.3 # The mamba that this repo2docker installs.
case "${1:-}" in -h | --help) exec sed -n '2,/^set /s/^# \?//p' "$0" ;; esac

folder=$(realpath -m "${BINDER_DIR:-$(dirname "$0")/../.conda-binder}")
[ -z "${DATA_MIRROR:-}" ] || DATA_MIRROR=$(realpath "$DATA_MIRROR")
cd "$(dirname "$0")/.."
base="$folder/binder-conda" copy="$folder/binder-copy" prefix="$folder/binder-conda/envs/notebook"
unset "${!ASKTWICE_@}" "${!JUPYTER@}" PYTHONPATH R_HOME OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS
export MAMBA_ROOT_PREFIX="$base" CONDA_CHANNELS=conda-forge PYTHONNOUSERSITE=1 PIP_ROOT_USER_ACTION=ignore
# This mamba trusts only the certificates that come with it, unless it is told of the machine's.
[ -z "${SSL_CERT_FILE:-}" ] || export MAMBA_SSL_VERIFY="$SSL_CERT_FILE"

pin() { sed -n "s/^  - $1=\([0-9.]*\).*/\1/p" "$copy/environment.yml"; }
mamba() { "$base/bin/mamba" "$@" --quiet --yes; }
inside() { "$base/bin/mamba" run --prefix "$prefix" "$@"; }

build() {
  echo "Building Binder's environment in $prefix. This takes a few minutes."
  rm -rf "$base"
  installer=$(sh scripts/environment.sh installer)
  MAMBA_ROOT_PREFIX="$folder/binder-cache" "$installer" create --quiet --yes --prefix "$base" \
    --override-channels --channel conda-forge "mamba=$MAMBA" pip
  "$base/bin/python" -m pip install --quiet --no-deps --target "$base/tools" "jupyter-repo2docker==$REPO2DOCKER"
  lock="$base/tools/repo2docker/buildpacks/conda/environment.py-$(pin python)-linux-64.lock"
  for name in ${BINDER_WITHOUT:-}; do sed -i "\|/$name-[0-9]|d" "$lock"; done
  mamba create --prefix "$prefix" --file "$lock"
  echo > "$prefix/conda-meta/history" # As repo2docker does, so that the lock file's versions may change.
  mamba env update --prefix "$prefix" --file "$copy/environment.yml"
  mamba install --prefix "$prefix" "r-base=$(pin r-base)" r-irkernel r-devtools
  inside R --quiet -e "IRkernel::installspec(prefix='$prefix')"
  rm -rf "$base/pkgs" "$folder/binder-cache"
  cp "$copy/environment.yml" "$base/built-from.yml"
}

rm -rf "$copy"
git clone --quiet . "$copy"
git -C "$copy" log -1 --format="Rehearsing commit %h, %s"
cmp -s "$copy/environment.yml" "$base/built-from.yml" || build
cd "$copy"
inside bash postBuild > "$folder/postBuild.log"
inside python scripts/visit_notebooks.py "$@"
