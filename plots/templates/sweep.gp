# $points has each size with all its misses, the compulsory ones, those with the capacity ones,
# and whether it was simulated. With UNSPLIT, some sizes lack the capacity ones.
set xlabel 'cache size'
UNIT = MOST < 1e4 ? 1. : MOST < 1e6 ? 1e3 : 1e6
set ylabel (UNIT == 1 ? 'misses' : UNIT == 1e3 ? 'misses (thousands)' : 'misses (millions)')
set yrange [0:MOST/UNIT*1.08]
set key samplen 1.5 width -5
set style fill solid 0.55 noborder
plot for [i=1:SPLIT*UNSPLIT] $points using 1:($3/UNIT):($2/UNIT) with filledcurves lc rgb SKY title 'capacity or conflict', \
     for [i=1:SPLIT*!UNSPLIT] $points using 1:($4/UNIT):($2/UNIT) with filledcurves lc rgb ORANGE title 'conflict', \
     for [i=1:SPLIT*!UNSPLIT] $points using 1:($3/UNIT):($4/UNIT) with filledcurves lc rgb SKY title 'capacity', \
     for [i=1:SPLIT] $points using 1:(0):($3/UNIT) with filledcurves lc rgb '#999999' title 'compulsory', \
     $points using 1:($2/UNIT) with lines lt 1, \
     $points using 1:($5 > 0 ? $2/UNIT : NaN) with points lt 1 title 'simulated', \
     for [i=1:INFERRED] $points using 1:($5 > 0 ? NaN : $2/UNIT) with points lt 1 pt 6 title 'inferred, not run'
