# Reading result files in shell tests. The arithmetic is apart from the judge's on purpose.

def event($name): first(.events[] | select(.name | endswith($name))) // error("no event " + $name);
def low: if type == "array" then .[0] else . end;
def high: if type == "array" then .[1] // infinite else . end;

# For each point of an event: the point, and its count per unit between the two longest windows.
# An interrupt only ever adds, so the least of the repeats is taken, also of those read again.
def slopes($points):
	.readings | group_by(.point)[]
	| group_by(.n) | map(.[0] + {counts: map(.counts[])}) | .[-2:] as [$short, $long] | select($long)
	| $points[$long.point]
	+ {index: $long.point,
	   slope: ((($long.counts | min) - ($short.counts | min)) / ($long.n - $short.n))};

def slopes_of($name): .points as $points | [event($name) | slopes($points)];

# Of such slopes, those that are off what the quantities add up to by more than this share.
def off($quantities; $share):
	map(.expected as $expected | [$expected[$quantities[]]] as $parts | select(all($parts[]; . != null))
	    | ($parts | map(low) | add) as $low | ($parts | map(high) | add) as $high
	    | ($share * ([$low, 1] | max) + 1e-9) as $slack
	    | select(.slope < $low - $slack or .slope > $high + $slack)
	    | {kernel, params, $low, $high, slope});

def none: if . == [] then true else debug | false end;

# What to show of a result when a test fails.
def digest:
	.events[]? | select(.reason != "other-cpu") | "\(.name) \(.verdict): \(.summary) \(.again // "")";
