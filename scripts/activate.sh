# Sourced by scripts/run and scripts/run-peer.

cache="${ROADRISK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/roadrisk}"

fingerprint() { cksum | cut -d ' ' -f 1; }

# activate FILE: enter the conda-forge environment that FILE specifies, building it on first use.
activate() {
    local prefix="$cache/env-$(fingerprint <"$1")" hook
    if [ ! -f "$prefix/complete" ]; then
        echo "Building the environment in $prefix (first use only, a few minutes)" >&2
        rm -rf "$prefix"
        python3 -m venv "$cache/bootstrap"
        "$cache/bootstrap/bin/python" -m pip install --quiet "py-rattler~=0.30.0" pyyaml
        "$cache/bootstrap/bin/python" "$checkout/scripts/build_environment.py" "$1" "$prefix"
    fi >&2 </dev/null
    unset PYTHONPATH PYTHONHOME PYTHONDONTWRITEBYTECODE
    export CONDA_PREFIX="$prefix" PATH="$prefix/bin:$PATH" PYTHONNOUSERSITE=1
    set +eu # The packages' hooks are not written for strict shells.
    for hook in "$prefix"/etc/conda/activate.d/*.sh; do . "$hook" >/dev/null; done
    set -eu
    export PROJ_NETWORK=OFF # A hook turns it on, and results would then depend on downloaded grids.
}
