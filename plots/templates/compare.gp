# $rows has a place, the measured and the simulated count, and their ratio or -1, for ROWS metrics.
set lmargin at screen 170/WIDTH
set rmargin at screen 1-80/WIDTH
set logscale x 10
set xrange [1:MOST*2]
set yrange [ROWS-0.5:-0.5]
set xtics ('1' 1, '100' 1e2, '10k' 1e4, '1M' 1e6, '100M' 1e8, '10G' 1e10, '1T' 1e12, '100T' 1e14)
set ytics scale 0
set xlabel 'count (logarithmic)'
unset grid
set grid xtics back lt 1 lw 1 lc rgb '#eeeeee'
set style fill solid noborder
bar(count) = count < 1 ? 1 : count
SHIFT = MEASURED ? 0 : -0.17
plot $rows using (1):1:(1):(bar($2)):($1-0.34):1 with boxxyerror lc rgb BLUE title (MEASURED ? COUNTERS : ''), \
     $rows using (1):1:(1):(bar($3)):($1+SHIFT):($1+SHIFT+0.34) with boxxyerror lc rgb ORANGE title 'simulated', \
     $rows using (MOST*2):1:($4 >= 0 ? sprintf('%.3g×', $4) : '') with labels left offset 1,0
