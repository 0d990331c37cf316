#!/bin/bash
# Succeeds while the sources in the current folder keep this bug. llvm-22-host must accept them too.
# The exit status is 125 when it cannot tell. For example: cvise ./test.sh repro.f90
setup_affected() {
  export LD_LIBRARY_PATH="${PREFIX1}"/lib"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" || return
  export PATH="${PREFIX1}"/bin"${PATH:+:$PATH}" || return
  ulimit -s 524288
  export LIBOMPTARGET_DEVICETYPE=cpu LIBOMPTARGET_PLUGIN=opencl OCL_ICD_FILENAMES=libintelocl.so OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=mandatory OMP_WAIT_POLICY=passive || return
  return 0
}
build_affected() {
  ifx -O2 -fiopenmp -fp-model=precise -fopenmp-targets=spir64 repro.f90 -o repro -lm || return
  return 0
}
run_affected() {
  sh -c "$launch" || return
  return 0
}
setup_reference() {
  ulimit -s 524288
  export OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive || return
  return 0
}
build_reference() {
  flang-22 -O2 -fopenmp -fopenmp-version=52 repro.f90 -o repro -L/usr/lib/llvm-22/lib -Wl,-rpath,/usr/lib/llvm-22/lib -lm -latomic -Wl,--allow-shlib-undefined || return
  return 0
}
run_reference() {
  sh -c "$launch" || return
  return 0
}

outcome=compile-timeout stage=build builds=1 runs=1
words='exit status'
build_limit=180 run_limit=${RUN_LIMIT:-20} queue_limit=1800

# Whether two files say the same: token by token, and numbers by value.
same() {
  LC_ALL=C awk '
    function tokens(file, list,   line, n, part, parts, i) {
      while ((getline line <file) > 0) {
        if (!n) sub(/^\357\273\277/, "", line)
        gsub(/[][(),:;=]/, " & ", line); gsub(/[\r\f\v]/, " ", line)
        parts = split(line, part, " ")
        for (i = 1; i <= parts; i++) list[++n] = part[i] ""
      }
      close(file); return n + 0
    }
    function whole(t,   sign) {
      if (t !~ /^[-+]?[0-9]+$/) return ""
      sign = t ~ /^-/ ? "-" : ""; sub(/^[-+]?0*/, "", t)
      return t == "" ? "0" : length(t) > 38 ? "" : sign t
    }
    function real(t) {
      t = tolower(t); sub(/d/, "e", t)
      if (t ~ /^[-+]?nan$/) return "nan"
      if (t ~ /^[-+]?inf(inity)?$/) return t ~ /^-/ ? "-inf" : "inf"
      if (t !~ /^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?$/) return ""
      t = t + 0 == 0 ? "0" : sprintf("%.17g", t + 0); sub(/^\+/, "", t)
      return t
    }
    # Its value in single precision if it has at most nine digits, or else 0.
    function single(t,   x, scale, m) {
      x = real(t); if (x !~ /[0-9]/) return 0
      sub(/[eEdD].*/, "", t); sub(/^[-+0.]*/, "", t); sub(/\./, "", t)
      scale = x + 0 < 0 ? -1 : 1; x *= scale
      if (length(t) > 9 || x < 1.1754943e-38 || x > 3.40282356e38) return 0
      for (; x >= 16777216; scale *= 2) x /= 2
      for (; x < 8388608; scale /= 2) x *= 2
      m = int(x); if (x - m > 0.5 || (x - m == 0.5 && m % 2)) m++
      return m * scale
    }
    function alike(a, b) {
      if (a == b) return 1
      if (whole(a) != "" && whole(b) != "") return whole(a) == whole(b)
      if (real(a) == "" || real(b) == "") return 0
      return real(a) == real(b) || (whole(a) whole(b) == "" && single(a) && single(a) == single(b))
    }
    BEGIN {
      n = tokens(ARGV[1], want); if (n != tokens(ARGV[2], got)) exit 1
      for (; n; n--) if (!alike(want[n], got[n])) exit 1
    }' "$1" "$2"
}

# Ends with the status $1, the reason $2 and the end of the last step's messages.
stop() {
  printf '%s\n' "$2" >&2
  [ ! -f "$work/log" ] || tail -n 5 "$work/log" >&2
  exit "$1"
}
give_up() { stop 125 "cannot tell: $1"; }

# Prepares this shell for the toolchain in the role $1.
prepare() {
  cd "$work" && "setup_$1" >log 2>&1 </dev/null || give_up "the $1 toolchain cannot be set up here"
  cd "$work" && ulimit -c 0 && export LC_ALL=C
}

# Runs the function $2 for at most $1 seconds, and adds how it ended to its messages.
within() {
  timeout -k 10 "$1" bash -c "$(declare -f "$2"); $2" >out 2>log </dev/null
  status=$?
  if ((status > 128 && status < 160)); then
    echo "the ${3:-program} was killed by SIG$(kill -l $status)" >>log
  elif ((status)); then
    local last=$(grep '[^[:space:]]' log | tail -n 1)
    printf 'exit status %s: %s\n' $status "${last:-no message}" >>log
  fi
}

build() {
  rm -f repro
  within $build_limit "build_$1" compiler
  ((status != 126 && status != 127)) || give_up "the $1 compiler is missing"
  ((status == 0)) && [ -f repro ]
}

# The program's own limit starts when a launcher has started it.
run() {
  export launch="echo @@launched; exec timeout -k 10 $run_limit ./repro"
  within $((queue_limit + run_limit)) "run_$1"
  grep -aq '@@launched$' out || give_up "the $1 program was never launched"
  awk 'launched; /@@launched$/ { launched = 1 }' out >printed && mv printed out
  ((status == 0))
}

# Whether the last step's messages have the failure's words, in order, on a line or two.
has_words() {
  cat log out | words=$words awk '
    BEGIN { n = split(ENVIRON["words"], want, " ") }
    /(free|alloc|munmap_chunk|consolidate)\(\): |double free|corrupted (size|double)/ { $0 = $0 " heap corruption" }
    {
      count = split(last " " $0, word, /[^A-Za-z0-9_]+/); last = $0; at = 1
      for (i = 1; i <= count; i++) if (word[i] "" == want[at] && ++at > n) found = 1
    }
    END { exit !found }'
}

is_this_failure() {
  case $outcome in
    hang | compile-timeout) ((status == 124)) ;;
    wrong-answer) ((status == 0)) ;;
    ice) ((status != 124)) && has_words ;;
    *) ((status != 0 && status != 124)) && has_words ;;
  esac
}

# Tries the sources on the affected toolchain, where they should print the file $1, if one is named.
# Returns 0 if they are correct, 1 for this failure and 125 for another.
judge() {
  local try built
  for ((try = 0; try < builds; try++)); do
    build affected; built=$?
    [ $stage = build ] && is_this_failure && return 1
    ((built == 0)) || return 125
  done
  for ((try = 0; try < runs; try++)); do
    run affected && { [ -z "$1" ] || same "$1" out; } && continue
    [ $stage = run ] && is_this_failure && return 1
    return 125
  done
  return 0
}

work=
[ -n "$PREFIX1" ] || give_up 'set PREFIX1 to the folder that the commands in README.md need'
export PREFIX1
here=$(cd -- "$(dirname -- "$0")" && pwd)
work=$(mktemp -d) || give_up 'there is no folder to build in'
trap 'rm -rf "$work"' EXIT
(cd "$here" && cp --parents -- cpu-device/channel.c cpu-device/device.h cpu-device/device_side.c cpu-device/host_side.c cpu-device/isolation.c cpu-device/libgomp_abi.h cpu-device/memory.c cpu-device/openacc.c cpu-device/plugin.c cpu-device/queries.c cpu-device/queue.c cpu-device/start.c cpu-device/startup.c cpu-device/transfer.c cpu-device/variables.c "$work") || give_up 'a file is missing'
[ -f "$here"/expected.txt ] || give_up 'the expected output is missing'
cp --parents -- repro.f90 "$work" || give_up 'the current folder lacks the sources'
(prepare reference; build reference || stop 1 'not interesting: it fails on the reference, llvm-22-host') || exit
prepare affected
runs=0
judge "$here"/expected.txt
(($? == 1)) || stop 1 'not interesting: it lacks this failure'
exit 0
