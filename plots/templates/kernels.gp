# With nothing to hold the counts against, each kernel gets a row.
set lmargin at screen 130/WIDTH
set xlabel 'count for each unit of work'
set ytics font SMALL
set grid xtics
