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
