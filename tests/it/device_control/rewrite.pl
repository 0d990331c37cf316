# Rewrites init, set, shutdown and the default queue as calls of runtime.c. Run it with `perl -0777 -pi`.
my $fortran = $ARGV =~ /\.f90$/i;
my $parentheses = qr/(\((?:[^()]|(?-1))*\))/;

sub call {
  my ($name, $clauses) = @_;
  my ($condition) = $clauses =~ /\bif$parentheses/;
  my ($queue) = $clauses =~ /\bdefault_async$parentheses/;
  my $is_named = $clauses =~ /\bdevice_type\(/ ? 1 : 0;
  my $call = "vendor_$name($is_named, " . ($queue // -1) . ")";
  return ($condition ? "if $condition " : "") . ($fortran ? "call $call" : "$call;");
}

s/&\n *!\$acc&//g;
s/\\\n//g;
s/(?:!\$|#pragma )acc (init|set|shutdown)\b(.*)/call($1, $2)/ge;
s/^( *(?:!\$|#pragma )acc .* async)\b(?!\()/$1(acc_get_default_async())/gm;
s/^( *)implicit none/$1use vendor; implicit none/gm;
