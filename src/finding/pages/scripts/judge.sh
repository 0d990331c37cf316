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
