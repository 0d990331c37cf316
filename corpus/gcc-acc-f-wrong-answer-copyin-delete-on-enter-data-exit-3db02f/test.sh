#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. gcc-16-nvptx must accept them too.
# For example: cvise ./test.sh repro.f90
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
within() { timeout "$1" bash -c "$(declare -f "$2"); $2"; }
tokens() { tr -s ' \t\r\n' '\n' <"$1" | grep .; }
same() { [ "$(tokens "$1")" = "$(tokens "$2")" ]; }
(cd "$here" && cp --parents cpu-device/channel.c cpu-device/device.h cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/libgomp_abi.h cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/start.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c "$work") || exit 2
cp repro.f90 "$work" || exit 2
cd "$work" || exit 2
build_affected() {
  ulimit -s 524288
  export GFORTRAN_UNBUFFERED_PRECONNECTED=y OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
  gcc-16 -O1 -fPIC -shared -fvisibility=hidden -pthread -Wl,-soname,libgomp-plugin-nvptx.so.1 cpu-device/channel.c cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c -o cpu-device/libgomp-plugin-nvptx.so.1 -lgomp -ldl
  gcc-16 -O1 -fPIC -c cpu-device/start.c -o cpu-device/start.o
  gfortran-16 -O0 -fopenacc -foffload=disable -fno-builtin-omp_is_initial_device -fno-builtin-acc_on_device repro.f90 -o repro cpu-device/start.o cpu-device/libgomp-plugin-nvptx.so.1 -Wl,--wrap=main,--disable-new-dtags,-rpath,cpu-device -lm -latomic || return
}
run_affected() {
  ulimit -s 524288
  export GFORTRAN_UNBUFFERED_PRECONNECTED=y OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
  gcc-16 -O1 -fPIC -shared -fvisibility=hidden -pthread -Wl,-soname,libgomp-plugin-nvptx.so.1 cpu-device/channel.c cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c -o cpu-device/libgomp-plugin-nvptx.so.1 -lgomp -ldl
  gcc-16 -O1 -fPIC -c cpu-device/start.c -o cpu-device/start.o
  ./repro || return
}
build_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=nvidia OMP_TARGET_OFFLOAD=mandatory
  gfortran-16 -O2 -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-march=sm_80 -foffload-options=nvptx-none=-lgfortran repro.f90 -o repro -foffload-options=nvptx-none=-lm -foffload-options=nvptx-none=-latomic -lm -latomic || return
}
run_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=nvidia OMP_TARGET_OFFLOAD=mandatory
  ./repro || return
}
within 180 build_reference >log 2>&1 || exit 1
within 60 run_reference >reference.out 2>log || exit 1
within 180 build_affected >log 2>&1 || exit 1
for _ in $(seq 1); do
  within 20 run_affected >out 2>log
  status=$?
  [ $status = 0 ] && [ $(wc -l <out) = $(wc -l <reference.out) ] && ! same out reference.out && exit 0
done
exit 1
