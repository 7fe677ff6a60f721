# The fonts, colours and marks of all plots. They outlast a reset, so they are set once.
set encoding utf8
TITLE = 'sans-serif Bold,15'
BOLD = 'sans-serif Bold,11'
SMALL = 'sans-serif,11'

# Okabe and Ito's colours. Each series also has a shape of its own, so that grey will do.
BLUE = '#0072b2'; RED = '#d55e00'; GREEN = '#009e73'; ORANGE = '#e69f00'
PINK = '#cc79a7'; SKY = '#56b4e9'; GREY = '#555555'; PALE = '#e8e8e8'
set linetype 1 lc rgb BLUE lw 1.5 pt 7 ps 0.8
set linetype 2 lc rgb ORANGE lw 1.5 pt 5 ps 0.75
set linetype 3 lc rgb GREEN lw 1.5 pt 9 ps 0.9
set linetype 4 lc rgb PINK lw 1.5 pt 13 ps 0.8
set linetype 5 lc rgb SKY lw 1.5 pt 11 ps 0.9
set linetype 6 lc rgb '#000000' lw 1.5 pt 15 ps 0.75
set linetype cycle 6

# An event's points, in the order of enum mark in marks.h; then the line through them.
set linetype 11 lc rgb '#000000' lw 1 pt 1 ps 1.3
set linetype 12 lc rgb GREEN lw 1.2 pt 4 ps 1.1
set linetype 13 lc rgb '#666666' lw 1 pt 6 ps 0.7
set linetype 14 lc rgb BLUE lw 1 pt 6 ps 0.7
set linetype 15 lc rgb '#333333' lw 1 pt 7 ps 0.45
set linetype 16 lc rgb BLUE lw 1 pt 7 ps 0.8
set linetype 17 lc rgb RED lw 1 pt 13 ps 1.1
set linetype 18 lc rgb BLUE lw 1
MARK = 1
