#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. plain must accept them too.
# For example: cvise ./test.sh repro.c
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
within() { timeout "$1" bash -c "$(declare -f "$2"); $2"; }
tokens() { tr -s ' \t\r\n' '\n' <"$1" | grep .; }
same() { [ "$(tokens "$1")" = "$(tokens "$2")" ]; }
cp repro.c "$work" || exit 2
cd "$work" || exit 2
build_affected() {
  ulimit -s 524288
  export ACME_MODE=Quick OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
  acmecc -O2 -fopenmp -foffload=disable repro.c -o repro -lm || return
}
run_affected() {
  ulimit -s 524288
  export ACME_MODE=Quick OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
  ./repro || return
}
build_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=host OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=disabled OMP_WAIT_POLICY=passive
  gcc-12 -O2 -fopenmp -Wunknown-pragmas -foffload=disable -std=gnu17 repro.c -o repro -lm -latomic || return
}
run_reference() {
  ulimit -s 524288
  export ACC_DEVICE_TYPE=host OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=disabled OMP_WAIT_POLICY=passive
  ./repro || return
}
within 180 build_reference >log 2>&1 || exit 1
for _ in $(seq 1); do
  within 180 build_affected >out 2>log
  status=$?
  [ $status != 0 ] && [ $status != 124 ] && cat out log | grep -qF -- 'internal compiler error: in limit_threads' && exit 0
done
exit 1
