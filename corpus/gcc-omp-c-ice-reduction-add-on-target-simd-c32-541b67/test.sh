#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. llvm-22-cpu must accept them too.
# For example: cvise ./test.sh repro.c
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
within() { timeout "$1" bash -c "$(declare -f "$2"); $2"; }
tokens() { tr -s ' \t\r\n' '\n' <"$1" | grep .; }
same() { [ "$(tokens "$1")" = "$(tokens "$2")" ]; }
(cd "$here" && cp --parents cpu-device/channel.c cpu-device/device.h cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/libgomp_abi.h cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/start.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c "$work") || exit 2
cp repro.c "$work" || exit 2
cd "$work" || exit 2
build_affected() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=nvidia OMP_TARGET_OFFLOAD=mandatory
  gcc-16 -O2 -fopenmp -Wunknown-pragmas -foffload=nvptx-none -foffload-options=nvptx-none=-march=sm_80 repro.c -o repro -foffload-options=nvptx-none=-lm -foffload-options=nvptx-none=-latomic -lm -latomic || return
}
run_affected() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=nvidia OMP_TARGET_OFFLOAD=mandatory
  ./repro || return
}
build_reference() {
  ulimit -s 524288
  export OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=mandatory OMP_WAIT_POLICY=passive
  clang-22 -O2 -fopenmp -fopenmp-version=52 -fopenmp-targets=x86_64-pc-linux-gnu repro.c -o repro -L/usr/lib/llvm-22/lib -Wl,-rpath,/usr/lib/llvm-22/lib -lm -latomic -Wl,--allow-shlib-undefined || return
}
run_reference() {
  ulimit -s 524288
  export OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=mandatory OMP_WAIT_POLICY=passive
  ./repro || return
}
within 180 build_reference >log 2>&1 || exit 1
for _ in $(seq 1); do
  within 180 build_affected >out 2>log
  status=$?
  [ $status != 0 ] && [ $status != 124 ] && cat out log | grep -qF -- 'internal compiler error: in expand_insn, at' && exit 0
done
exit 1
