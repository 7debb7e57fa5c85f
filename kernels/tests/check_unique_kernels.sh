#!/usr/bin/env bash
# Fails if a kernel is compiled in more than one of the given object files. src/shared_kernels/ lists the kernels that
# several variants share.
set -euo pipefail

kernels=$(for object; do nm --defined-only --format=just-symbols "$object" | { grep -E '^_ZN6segkit[0-9a-z_L]+_kernelI' || true; } | sort -u; done)
duplicates=$(sort <<<"$kernels" | uniq -d | c++filt)
echo "$(wc -l <<<"$kernels") kernels in $# object files"
[[ -n $kernels ]]
[[ -z $duplicates ]] || {
  printf 'These kernels are compiled more than once; add their launch functions to src/shared_kernels/:\n%s\n' "$duplicates"
  exit 1
}
