#!/usr/bin/env bash
# Results of the first kernels, and readings that our model did not make. RECORDINGS names the
# folder that has those; they are not part of the project.
# shellcheck disable=SC2016 # the variables in single quotes are for jq
. tests/support/tap.sh

outside=${RECORDINGS:-$tree/../shared}

report() {
	"$CALIBRATE" report --no-plots --json "$@" >"$scratch/judged.json" || [[ $? != 2 ]]
}

# judge_points CLAIM POINTS: each point has the rate that is read there.
judge_points() {
	jq -n "$2 as \$points | {format: 1, geometries: {host: {}}, points: \$points, events: [{name: \"E\", claim: $1, readings: [
		\$points | to_entries[] | (4096, 16384) as \$n |
		{point: .key, n: \$n, counts: [range(3) as \$_ | 7 + .value.rate * \$n | round]}]}]}" >"$scratch/old.json"
	report "$scratch/old.json"
}

# The same in a file as 0.1.0 wrote it.
first_kernels() {
	judge_points "$1" "($2"' | map(.geometry = "host" | .expected += {instructions: 3, taken_branches: 1,
		indirect_calls: 0, nops: 0, int_multiplies: 0, vector_moves: 0, rep_strings: 0, fp_512_double: 0,
		fp_fma_lanes: 0, syscalls: 0}))'
}

own_kernels_may_have_our_names() {
	for kernel in chase stream walker fp; do
		judge_points '{l1d_writeback: 1}' '[(0, 1, 2) as $misses | {kernel: "'"$kernel"'", rate: $misses,
			geometry: "host", params: {blocks: ($misses + 1)},
			expected: {loads: 1, loads_256: 1, stores: 0, l1i_miss: 1, l1d_load_miss: $misses, l1d_writeback: 0}}]'
		holds "$scratch/judged.json" '[.points[] | .expected, .control, .dependent] ==
			[$own[0].points[] | .expected, null, null]' --slurpfile own "$scratch/old.json"
	done
}

fetches_are_found_by_pairs() {
	local claim='{l1i_miss: 1, l1i_unused_neighbour: [0, 4]}'
	walkers() {
		echo "[(131072, 524288) as \$size | (1, 4) as \$blocks | {kernel: \"walker\", rate: ($1),
			params: {size: \$size, blocks: \$blocks, order: \"random\"},
			expected: {l1i_miss: [0.9, 1], l1i_unused_neighbour: [0.9, 1], l1i_extra_fetch: [0.9, 1 | . * (\$blocks - 1)]}}]"
	}

	first_kernels "$claim" "$(walkers '0.95 * $blocks')"
	holds "$scratch/judged.json" 'event("E").summary | contains("in random draws (expected 0)")'
	first_kernels "$claim" "$(walkers 3.8)"
	holds "$scratch/judged.json" 'event("E").summary | startswith("Agrees")'
}

lines_were_left_dirty() {
	first_kernels '{l1d_writeback: 1}' '[(1, 2) as $size | ("load", "store") as $op | {kernel: "stride", rate: 1,
		params: {size: $size, op: $op}, expected: {l1d_stream_miss: 1, l1d_load_miss: 0,
		l1d_writeback: (if $op == "load" then 0 else 1 end)}}]'
	holds "$scratch/judged.json" 'event("E").verdict != "deviates"'
}

cold_tlbs_could_conflict() {
	for revision in 2 3; do
		jq -n "{format: 1, kernels: $revision, events: [], points: [{kernel: \"scatter\", params: {start: \"cold-tlb\"},
			expected: {dtlb_load_miss: 1, dtlb_store_miss: 0, l2_load_miss: 0, l2_store_miss: 0}}]}" >"$scratch/old.json"
		report "$scratch/old.json"
		holds "$scratch/judged.json" '.points[0].expected | .l2_store_miss == 0 and
			.l2_load_miss == if $revision == 2 then [0, 1] else 0 end' --argjson revision "$revision"
	done
}

released_files_open_whole() {
	for file in "$outside"/released/*.json; do
		report "$file"
		holds "$scratch/judged.json" '[.events[] | .name, .claim, .readings] == [$old[0].events[] | .name, .claim, .readings] and
			[.points[] | .kernel, .params] == [$old[0].points[] | .kernel, .params] and .machine == $old[0].machine and
			[.events[].verdict] == [$old[0].events[].verdict]' --slurpfile old "$file"
	done
}

# verdicts FILE [OPTION...], with lines of "END-OF-NAME|VERDICT|WORDS" as input. No other event is convicted.
verdicts() {
	local name verdict words convicted=0

	report "$outside/recordings/$1.json" "${@:2}"
	while IFS='|' read -r name verdict words; do
		holds "$scratch/judged.json" 'first(.events[] | select(.name | endswith($name))) |
			.verdict == $verdict and (.summary | contains($words))' \
			--arg name "$name" --arg verdict "$verdict" --arg words "$words"
		[[ $verdict != deviates && $verdict != dead ]] || ((++convicted))
	done
	holds "$scratch/judged.json" "[.events[] | select(.verdict | IN(\"deviates\", \"dead\", \"noisy\"))] | length == $convicted"
	holds "$scratch/judged.json" 'all(.events[]; .summary | length <= 160) and
		all(.events[] | select(.verdict == "as-documented"); . as $event | all(.fit_interval // {} | to_entries[];
			.value[0] <= $event.fit[.key] and $event.fit[.key] <= .value[1]))'
}

gem5() {
	verdicts "gem5-$1" <<-END
		numInsts|deviates|less each system call
		numLoadInsts|deviates|also each 128-bit load
		IsCondControl|deviates|65 for each repeated string
		l1d.demandMisses|deviates|each further load
		numStoreInsts|as-documented|each store
		branchMispredicts|as-documented|each mispredicted branch
		numCycles|as-documented|clock
		l1i.demandMshrMisses|inconclusive|L1I miss
		WriteReq.mshrMisses|inconclusive|L1D store miss
	END
	verdicts "gem5-$1" --claim none <<-END
		numLoadInsts|identified|each load and each 128-bit load
		IsCondControl|identified|each conditional branch
		l1d.demandMisses|inconclusive|no lone misses
		l2.overallMshrMisses|inconclusive|no lone misses
	END
}

gem5_learning() {
	report "$outside/recordings/gem5-learning-claims.json"
	holds "$scratch/judged.json" '[.events[] | select(.name | test("^l1d.(.*Mshr|fills)")) | .verdict] |
		length == 5 and all(. == "as-documented")'
}

real_chips() {
	verdicts haswell-ring <<-END
		ALL_LOADS|deviates|no known pattern
		L1-dcache-loads|deviates|no known pattern
		cache-misses|inconclusive|no point measures
	END
	verdicts haswell-ring --claim none <<<'LLC-loads|inconclusive|no lone misses'
	verdicts zen2-ring <<-END
		DATA_PIPE|dead|next to it
		cache-misses|inconclusive|no point measures
	END
	verdicts icelake-server-l2 <<<'ALL_DEMAND_DATA_RD)|inconclusive|L1D load miss'
	verdicts zen2-branches <<<'branch-misses|as-documented|each mispredicted branch'
	verdicts skylake-writebacks <<<'(fill0)|deviates|'
}

require jq
check "an old file's walkers tell fetches from misses" fetches_are_found_by_pairs
check "an old file's loads may write back" lines_were_left_dirty
check "another tool's file keeps its expectations" own_kernels_may_have_our_names
check "an old file's cold TLBs may miss L2" cold_tlbs_could_conflict
if [[ -d $outside/recordings && -d $outside/released ]]; then
	check "released files open whole, with their verdicts" released_files_open_whole
	check "gem5 with plain caches" gem5 lru
	check "gem5 with prefetchers" gem5 prefetch
	check "gem5 with a prefetcher that learns the ring" gem5_learning
	check "other people's runs on real chips" real_chips
else
	skip "no recordings in RECORDINGS"
fi
finish
