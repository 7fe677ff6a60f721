# $cells: column, row, colour, text. Quantities stand on top.
set lmargin at screen LEFT/WIDTH
set rmargin at screen (LEFT+GRID)/WIDTH
set tmargin at screen 1-(TOP+HEAD)/HEIGHT
set border 0
set tics scale 0 font SMALL
unset xtics
set x2tics rotate by 55 left offset -0.2,-0.1
set grid x2tics
set key samplen 1.5 width -3
set style fill solid noborder
plot $cells using 1:2:(0.48):(0.46):3 axes x2y1 with boxxyerror lc rgb variable, \
     $cells using 1:2:(strcol(4)) axes x2y1 with labels font 'sans-serif,9', \
     keyentry with boxes lc rgb NEGATIVE title 'subtracted', \
     keyentry with boxes lc rgb PART title 'a part', \
     keyentry with boxes lc rgb ONCE title 'once', \
     keyentry with boxes lc rgb MORE title 'more', \
     keyentry with boxes lc rgb WRONG title 'not as claimed'
