# One panel. $contrasts: size, then the least and the most of the untouched and of the copied value.
set ylabel TIMED ? 'ns per load' : 'misses per load'
if (LAST) { set xlabel 'footprint in bytes'; set key on } else { set key off }
# Where the curves coincide, the larger hollow marks stay in sight.
set style line 1 lc rgb RED lw 1.5 pt 4 ps 1.3
plot $contrasts using 1:4:5 with filledcurves fs solid noborder lc rgb '#f5d7bf', \
     $contrasts using 1:(($4+$5)/2) with linespoints ls 1 title 'copied on write', \
     $contrasts using 1:(($2+$3)/2) with linespoints lt 1 dt (8,6) title 'untouched'
