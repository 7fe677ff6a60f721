# $kind0 passed, $kind1 is undecided, $kind2 failed: ratio, row, text. A ratio of 0 is not drawn.
set lmargin at screen LEFT/WIDTH
set rmargin at screen 1-150/WIDTH
set border 1
set logscale x 2
set xrange [0.9/REACH:REACH/0.9]
set xtics ('≤1/8' 0.125, '1/4' 0.25, '1/2' 0.5, '1' 1, '2' 2, '4' 4, '≥8' 8) font SMALL
set xlabel 'observed / expected'
set yrange [ROWS-0.5:-0.5]
set ytics scale 0 font SMALL
set arrow from first 1, graph 0 to first 1, graph 1 nohead back lc rgb GREY
set style line 1 lc rgb BLUE pt 7 ps 0.7
set style line 2 lc rgb '#666666' pt 6 ps 0.8
set style line 3 lc rgb RED pt 13 ps 1.1
plot for [k=0:2] '$kind'.k using 1:2 with points ls k+1 \
         title word("as-documented undecided 'deviates or dead'", k+1), \
     for [k=0:2] '$kind'.k using ($1 > 0 ? REACH : 0):2:(strcol(3)) with labels left offset 1.5,0 font SMALL
