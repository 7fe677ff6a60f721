# One panel. $code0 has loads and $code1 calls: size, and the time of each.
set logscale y
set yrange [*:*]
set ylabel 'ns per access'
set xlabel LAST ? 'footprint in pages' : 'footprint in bytes'
if (LAST) { set key on } else { set key off }
plot $code0 with linespoints lt 1 ps 0.45 lw 1 title 'loads', \
     $code1 with linespoints lt 2 ps 0.45 lw 1 title 'calls of a line of code'
