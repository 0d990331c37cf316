# Plants a published bug in Fortran sources: under `gang worker collapse(2)` with a reduction, an inner `vector`
# reduction loses whole loops, but none in a nest of 64 x 64 x 4. Run with `perl -0777 -pi`.
s/&\n *(!\$acc)?&?/ /g;
my $bound = qr/((?:[^(),\n]|(\((?:[^()]|(?-1))*\)))+)/;
s{
  ^(\ *!\$acc\ (?=.*\bloop\b)(?=.*\bgang\b)(?=.*\bworker\b)(?=.*collapse\(2\))(?=.*reduction).*\n
  \ *do\ (?<outer>\w+)\ =.*\n
  \ *do\ (?<middle>\w+)\ =.*\n
  (?:(?!\ *end\ do).*\n)*?)\K
  (?=\ *!\$acc\ loop\ (?=.*\bvector\b)(?=.*reduction).*\n\ *do\ \w+\ =(?<first>$bound),(?<last>$bound))
}{if (abs(real($+{outer}) * $+{middle} * (($+{last}) - ($+{first}) + 1)) > 16384) cycle\n}gmx;
