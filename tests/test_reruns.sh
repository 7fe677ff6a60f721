#!/usr/bin/env bash
# `compare` and `sweep` run a program more than once: that must do no harm, and give no wrong count.
# shellcheck disable=SC2016 # the programs' own shell expands these
. tests/support/tap.sh
require jq valgrind

subject=$(dirname "$CALIBRATE")/subjects/subject

compare() { "$CALIBRATE" compare --json --no-plots --arch nehalem "$@" >out 2>err; }
sweep() { "$CALIBRATE" sweep --json --no-plots --arch nehalem --sizes 64K "$@" >out 2>err; }
instructions() { jq '.rows[] | select(.metric == "instructions") | .simulated' out; }
faults() { jq '[.counts[] | select(.event | test("faults")) | .value] | max' out; }
fresh() { cd "$(mktemp -d -p "$scratch")" && seq 5000 >f; }

# near A B: within 5%
near() { ((20 * $1 > 19 * $2 && 20 * $2 > 19 * $1)) || fail "$1 is not near $2"; }

# refused PATTERN COMMAND...
refused() {
	local status=0

	"${@:2}" || status=$?
	((status == 2)) || fail "status $status: ${*:2}"
	has err "$1"
	[[ ! -s out || $(instructions) == null ]] || fail "it was compared all the same"
}

every_descriptor_is_whole_in_every_run() {
	fresh
	compare -- sort -o sorted f
	local plain
	plain=$(instructions)
	compare -- sort -o sorted <(cat f)
	near "$(instructions)" "$plain"
	seq 100000 >f
	# shellcheck disable=SC2094 # f is only read
	compare --prepare true -- sh -c 'cksum <&3 >>sums; cksum <&4 >>sums' 3< <(cat f) 4<f
	sweep --prepare true -- sh -c 'cksum <&3 >>sums' 3< <(sleep 0.3 && cat f)
	[[ $(sort -u sums) == $(cksum <f) ]]
}

a_pipe_that_is_not_the_programs_is_left_alone() {
	fresh
	{ compare -- true && cmp - f <&3; } 3< <(cat f)
}

standard_input_is_an_input_too() {
	fresh
	# shellcheck disable=SC2094
	refused 'f, which it reads.*--prepare' sweep -- sh -c 'read -r line; echo "$line" >f' <f
}

a_named_pipe_is_not_waited_on_again() {
	fresh
	mkfifo pipe
	cat f >pipe &
	refused 'named pipe' compare -- wc pipe
}

a_preparation_comes_before_each_run_and_is_not_counted() {
	fresh
	cp f g
	compare --source perf -- sed -i 1d g
	local plain
	plain=$(faults)
	compare --prepare 'cp f g; sort f; echo >>prepared' -- sed -i 1d g
	[[ $(head -n 1 g) == 2 && $(wc -l <prepared) == 2 ]]
	(($(faults) < plain + 20 && $(faults) > plain - 20))
	sweep --jobs 2 --prepare 'cp f g' -- sed -i 1d g
	[[ $(head -n 1 g) == 2 ]]
}

# Each would skip its work if it found what the first run wrote.
a_run_finds_the_files_as_the_first_did() {
	local work='while [ $((i += 1)) -lt 200 ]; do :; done' plain

	fresh
	compare -- sh -c "$work"
	plain=$(instructions)
	touch -d yesterday stale
	compare -- sh -c "[ -e new ] || [ stale -nt f ] || $work; : >new; echo fresh >stale"
	near "$(instructions)" "$plain"
}

different_work_is_never_compared() {
	fresh
	refused 'processes were 2 .* and 1' compare --prepare true -- sh -c '[ -e a ] || /bin/true; : >a'
	refused 'computed for' compare --prepare true -- \
		sh -c '[ -e b ] || while [ $((i += 1)) -lt 500000 ]; do :; done; : >b'
	refused 'instructions were' sweep --level l1d --sizes 1K --prepare 'echo 1 >>c' -- \
		sh -c 'while read -r one; do i=0; while [ $((i += one)) -lt 100 ]; do :; done; done <c'
	refused 'status 5.*left .*/d incomplete' compare --prepare true -- sh -c '[ -e d ] && s=5; : >d; exit ${s-0}'
}

# The shell's own status hides the child's.
a_child_that_fails_only_under_valgrind_is_named() {
	fresh
	refused 'native-only under Valgrind exited with status 7' sweep -- sh -c "$subject native-only; :"
}

a_new_instruction_in_a_pipeline_is_named() {
	fresh
	refused 'could not run .*new-instruction.*unhandled instruction.*/log' \
		compare -- sh -c "$subject new-instruction | tee log"
	has log 'ran'
}

# It exits with 1 under a tracer and under Valgrind alike, so its status shows nothing.
a_sanitized_program_is_refused() {
	cd "$scratch"
	ASAN_OPTIONS=detect_leaks=1 refused 'sanitizer' compare -- ./sanitized
	ASAN_OPTIONS=detect_leaks=0 refused 'sanitizer' sweep -- sh -c './sanitized; :'
}

the_runs_are_announced() {
	local options

	for options in '' '--source perf' '--event page-faults:uk'; do
		fresh
		# shellcheck disable=SC2086
		compare $options --prepare true -- sh -c 'echo started >&2; /bin/echo >>runs'
		head -n 1 err | sed 's/once/1 times/' | grep -q "running sh $(wc -l <runs) times" || fail "$(cat err)"
	done
}

any_status_will_do_if_it_is_the_same() {
	fresh
	compare -- grep none f
	(($(instructions) > 0))
	has out 'exited with status 1'
	sweep -- sh -c 'exit 42'
}

binary_output_is_not_shown() {
	fresh
	compare -- gzip -c f
	has err 'binary output'
	(($(wc -c <err) < 300))
}

signals_reach_a_traced_program() {
	fresh
	timeout 60 "$CALIBRATE" compare --source perf -- \
		sh -c 'for i in $(seq 300); do sleep 100 & kill $!; done; wait; echo all ended' >out 2>err
	has err 'all ended'
}

a_long_run_shows_progress() {
	fresh
	compare --source perf -- sleep 2.5
	has err 'run 1 of'
}

a_hung_valgrind_is_stopped() {
	fresh
	printf '#!/bin/sh\necho $$ >pid; exec sleep 600\n' >valgrind
	chmod +x valgrind
	PATH=$PWD:$PATH CALIBRATE_SIM_TIMEOUT=0.5 refused 'Valgrind hung' compare -- true
	[[ -s pid && ! -e /proc/$(cat pid) ]]
}

a_setuid_program_is_refused() {
	fresh
	cp /bin/true privileged
	((EUID)) || chown 65534 privileged
	chmod u+s privileged
	refused 'privileged is setuid' compare -- ./privileged
	refused 'privileged is setuid' compare -- sh -c './privileged; :'
	refused 'privileged is setuid' sweep -- sh -c './privileged; :'
	((EUID)) || refused 'stops all counters' compare --source perf -- ./privileged
}

a_child_that_drops_root_is_not_lost() {
	fresh
	refused 'changes its user' compare -- sh -c 'setpriv --reuid=65534 /bin/true; :'
	refused 'changes its user' sweep -- sh -c 'setpriv --reuid=65534 /bin/true; :'
}

without_tracing_a_second_run_needs_a_preparation() {
	fresh
	refused 'ptrace.*--prepare' traced compare --json --no-plots -- true
	traced compare --json --no-plots --prepare true -- true
}

# A process has only one tracer.
traced() { strace -f -o /dev/null -e trace=none "$CALIBRATE" "$@" >out 2>err; }

for name in every_descriptor_is_whole_in_every_run a_pipe_that_is_not_the_programs_is_left_alone \
	standard_input_is_an_input_too a_named_pipe_is_not_waited_on_again \
	a_run_finds_the_files_as_the_first_did a_child_that_fails_only_under_valgrind_is_named \
	a_preparation_comes_before_each_run_and_is_not_counted \
	different_work_is_never_compared the_runs_are_announced any_status_will_do_if_it_is_the_same \
	binary_output_is_not_shown a_long_run_shows_progress a_hung_valgrind_is_stopped \
	a_setuid_program_is_refused signals_reach_a_traced_program; do
	check "${name//_/ }" "$name"
done
if (ulimit -c 0 && "$subject" new-instruction && ! valgrind --tool=none "$subject" new-instruction) >/dev/null 2>&1; then
	check "a new instruction in a pipeline is named" a_new_instruction_in_a_pipeline_is_named
else
	skip "no instruction is known that this processor has and Valgrind lacks"
fi
if (cd "$scratch" && cc -fsanitize=address -no-pie -o sanitized -xc - <<<'int main(void) { return 0; }' &&
	./sanitized) >/dev/null 2>&1; then
	check "a sanitized program is refused" a_sanitized_program_is_refused
else
	skip "no AddressSanitizer here"
fi
if ((EUID)) || ! command -v setpriv >/dev/null; then
	skip "only root can drop root"
else
	check "a child that drops root is not lost" a_child_that_drops_root_is_not_lost
fi
if command -v strace >/dev/null; then
	check "without tracing, a second run needs a preparation" without_tracing_a_second_run_needs_a_preparation
else
	skip "no strace here to stand in the way of tracing"
fi
finish
