"""One colour for each meaning, throughout the course. All stay distinct under colour blindness."""

EXACT = "#000000"
SIMULATED = "#0072B2"
SECOND = "#009E73"  # a second estimator
BOUND = "#D55E00"
GUIDE = "#707070"  # a reference line, such as the current value of a slider
