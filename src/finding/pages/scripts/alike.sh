# The lines of the file $1 that count: with single blanks, and only those that match $only.
chosen() {
  LC_ALL=C awk 'NR == 1 { sub(/^\357\273\277/, "") } { gsub(/[\r\f\v]/, " "); $1 = $1; print }' "$1" |
    if [ -n "$only" ]; then LC_ALL=C.UTF-8 grep -aP -e "$only"; else cat; fi
}

# Whether the output $2 agrees with the expected output $1. Reals may differ by the relative $tolerance, or else by
# rounding. Each line of $forms is a slack, or `out`, and the form of the lines that have it, with # for a number.
same() {
  tolerance=$tolerance forms=$forms LC_ALL=C awk '
    function number(t) {
      t = tolower(t); sub(/d/, "e", t)
      if (t ~ /^[-+]?nan$/) return "nan"
      if (t ~ /^[-+]?inf(inity)?$/) return t ~ /^-/ ? "-inf" : "inf"
      if (t !~ /^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?$/) return ""
      return abs(t + 0) <= 1.7976931348623157e308 ? t : t ~ /^-/ ? "-inf" : "inf"
    }
    function tokens(file, list, room,   line, n, part, parts, i, form) {
      while ((getline line <file) > 0) {
        gsub(/[\200-\377]+/, "?", line)
        gsub(/0x[0-9a-f]+|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eEdD][-+]?[0-9]+)?|[][(),:;=]/, " & ", line)
        parts = split(line, part, " "); form = ""
        for (i = 1; i <= parts; i++) form = form " " (number(part[i]) != "" || part[i] ~ /^0x|^\*+$/ ? "#" : part[i])
        if (slack[form] != "out") for (i = 1; i <= parts; i++) { list[++n] = part[i] ""; room[n] = slack[form] + 0 }
      }
      return n + 0
    }
    function abs(x) { return x < 0 ? -x : x }
    function whole(t,   sign) {
      if (t !~ /^[-+]?[0-9]+$/) return ""
      sign = t ~ /^-/ ? "-" : ""; sub(/^[-+]?0*/, "", t)
      return t == "" ? "0" : length(t) > 38 ? "" : sign t
    }
    function digits(t) { sub(/e.*/, "", t); sub(/^[-+0.]*/, "", t); sub(/\./, "", t); return length(t) }
    function decimals(t) { sub(/e.*/, "", t); return sub(/.*\./, "", t) ? length(t) : 0 }
    function last_place(t,   e) { e = t; return 10 ^ ((sub(/.*e/, "", e) ? e : 0) - decimals(t)) }
    function alike(a, b, room,   apart, size, single, share) {
      if (a == b) return 1
      a = number(a); b = number(b)
      if (a !~ /[0-9]/ || b !~ /[0-9]/) return a != "" && a == b
      apart = abs(a - b); size = abs(a + 0) > abs(b + 0) ? abs(a + 0) : abs(b + 0)
      if (whole(a) != "" && whole(b) != "") return whole(a) == whole(b) || (room > 0 && apart <= room)
      single = digits(a) <= 9 && digits(b) <= 9
      if (ENVIRON["tolerance"] != "") { share = ENVIRON["tolerance"] + 0; if (single && share < 1.2e-7) share = 1.2e-7 }
      else if (decimals(a) && decimals(a) == decimals(b) && apart < 1.5 * last_place(a)) share = 0.01
      else share = single ? 1e-5 : 1e-10
      return apart <= room || apart <= share * size
    }
    BEGIN {
      for (n = split(ENVIRON["forms"], rule, "\n"); n; n--) {
        at = index(rule[n], " "); slack[substr(rule[n], at)] = substr(rule[n], 1, at - 1)
      }
      n = tokens(ARGV[1], want, room); if (n != tokens(ARGV[2], got, unused)) exit 1
      for (; n; n--) if (!alike(want[n], got[n], room[n])) exit 1
    }' <(chosen "$1") <(chosen "$2")
}
