#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. plain must accept them too.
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
  export GFORTRAN_UNBUFFERED_PRECONNECTED=y OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
  gcc-12 -O1 -fPIC -shared -fvisibility=hidden -pthread -Wl,-soname,libgomp-plugin-nvptx.so.1 cpu-device/channel.c cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c -o cpu-device/libgomp-plugin-nvptx.so.1 -lgomp -ldl
  gcc-12 -O1 -fPIC -c cpu-device/start.c -o cpu-device/start.o
  gcc-12 -O2 -fopenacc -Wunknown-pragmas -std=gnu17 -foffload=disable -fno-builtin-omp_is_initial_device -fno-builtin-acc_on_device repro.c -o repro cpu-device/start.o cpu-device/libgomp-plugin-nvptx.so.1 -Wl,--wrap=main,--disable-new-dtags,-rpath,cpu-device -lm -latomic || return
}
run_affected() {
  ulimit -s 524288
  export GFORTRAN_UNBUFFERED_PRECONNECTED=y OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
  gcc-12 -O1 -fPIC -shared -fvisibility=hidden -pthread -Wl,-soname,libgomp-plugin-nvptx.so.1 cpu-device/channel.c cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c -o cpu-device/libgomp-plugin-nvptx.so.1 -lgomp -ldl
  gcc-12 -O1 -fPIC -c cpu-device/start.c -o cpu-device/start.o
  ./repro || return
}
build_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=host OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=disabled OMP_WAIT_POLICY=passive
  gcc-12 -O2 -fopenacc -Wunknown-pragmas -foffload=disable -std=gnu17 repro.c -o repro -lm -latomic || return
}
run_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=host OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=disabled OMP_WAIT_POLICY=passive
  ./repro || return
}
within 180 build_reference >log 2>&1 || exit 1
within 20 run_reference >reference.out 2>log || exit 1
within 180 build_affected >log 2>&1 || exit 1
for _ in $(seq 1); do
  within 20 run_affected >out 2>log
  status=$?
  [ $status != 0 ] && [ $status != 124 ] && cat out log | grep -qF -- 'libgomp: Trying to map into device' && exit 0
done
exit 1
