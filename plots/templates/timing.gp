# One level, in a grid of three columns. $level: size and observed misses.
CELL = (WIDTH - 68) / 3
set lmargin at screen (62 + COLUMN*CELL)/WIDTH
set rmargin at screen (62 + COLUMN*CELL + CELL - 20)/WIDTH
set tmargin at screen 1-(TOP+CELL_TOP)/HEIGHT
set bmargin at screen 1-(TOP+CELL_TOP+CELL_HEIGHT)/HEIGHT
set label HEADING at graph 0, screen 1-(TOP+CELL_TOP-16)/HEIGHT font BOLD
set yrange [-0.08:1]
set ytics 0, 0.25, 1 font SMALL
set format y COLUMN ? '' : '%g'
set xtics font SMALL
set ylabel COLUMN ? '' : 'misses per access' font SMALL offset 1.8,0
set xlabel 'footprint in '.UNIT font SMALL
if (STATED > CAPACITY/5 && STATED < CAPACITY*5) {
	set arrow from first STATED, graph 0 to first STATED, graph 1 as MARK
}
set samples 60
if (LAST) { set key on } else { set key off }
plot $level with points lt 1 ps 0.6 title 'observed, by the clock', \
     x > CAPACITY ? 1 - CAPACITY/x : 0 with lines lc rgb '#000000' lw 1 title 'expected', \
     keyentry with lines lc rgb '#888888' dt (2,6) title 'stated capacity'
