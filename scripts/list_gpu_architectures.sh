# shellcheck shell=sh
# Prints the architectures of this machine's GPUs from sm_75 up as a CMake list, such as "80;90". It prints nothing if
# there is no such GPU, or if CUDA_VISIBLE_DEVICES is empty.

[ -n "${CUDA_VISIBLE_DEVICES-all}" ] || exit 0
nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
  awk -F. '/^[0-9]+\.[0-9]$/ && $1 * 10 + $2 >= 75 { print $1 $2 }' | sort -nu | paste -sd ';'
