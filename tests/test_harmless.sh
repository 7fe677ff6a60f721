#!/usr/bin/env bash
# After `compare` or `sweep` without --prepare, the files are as one plain run leaves them.
# HARMLESS_SEED and HARMLESS_SCRIPTS vary the random scripts.
# shellcheck disable=SC2016 # the programs' own shell expands these
. tests/support/tap.sh
require valgrind

subject=$(dirname "$CALIBRATE")/subjects/subject
# Two runs on the processor are a hundred times cheaper than Valgrind, and pass the same guard.
two_runs=("$(dirname "$CALIBRATE")/simulated-pmu" skylake compare --source perf --no-plots --counters 1
	--event 'instructions,branches')

mkdir -p "$scratch/start/d"
(cd "$scratch/start" && seq 50 >a && seq 9 >b && : >empty && echo precious >d/f && ln -s b soft && ln a hard)

state() {
	find "$1" -printf '%P %y %m %n %l\n' | sort
	(cd "$1" && grep -r '' . | sort)
}

# like_one_run SCRIPT COMMAND...: sets $status, and leaves what calibrate said in $scratch/err.
like_one_run() {
	cd "$scratch"
	rm -rf plain ours && cp -a start plain && cp -a start ours
	(cd plain && sh -c "$1" >/dev/null 2>&1) || true
	status=0
	(cd ours && exec "${@:2}" -- sh -c "$1") >out 2>err || status=$?
	[[ $(state plain) == "$(state ours)" ]] ||
		fail "$1"$'\n'"$(cat err; diff <(state plain) <(state ours))"
}

twice() { like_one_run "$1" "${two_runs[@]}"; }
under_valgrind() { like_one_run "$1" "$CALIBRATE" "${@:2}" --no-plots; }

random_scripts() {
	local names=(a b empty d d/f soft hard x y z x y z d/x) accepted=0
	local steps=('echo new >@' 'cat % >@' 'sort -o @ %' 'cp % @' 'wc % >@' 'cat %' 'rm -f @' 'mv % @'
		'echo more >>@' 'rm -rf @' 'mkdir @' 'rmdir @' 'ln % @' 'ln -s % @' 'touch @' 'chmod g+w @'
		'truncate -s -3 @' 'truncate -s +3 @' 'sed -i 1d @' 'echo x 1<>@' 'cp -b % @' 'mv -n % @'
		'ls >@' '[ -e % ] || echo absent >@' '[ -s % ] && rm -f @' 'stat -c %s % >@'
		'mkdir t; cp % t/u; mv t/u @; rmdir t' 'echo one >@; echo two >>@' 'cp -n % @')
	local count=${HARMLESS_SCRIPTS:-30} script step

	RANDOM=${HARMLESS_SEED:-1}
	for ((i = 0; i < count; i++)); do
		script=
		for ((k = RANDOM % 4; k >= 0; k--)); do
			step=${steps[RANDOM % ${#steps[@]}]}
			step=${step//@/${names[RANDOM % ${#names[@]}]}}
			script+="${step// % / ${names[RANDOM % ${#names[@]}]} }; "
		done
		if ((i % 100 == 99)); then under_valgrind "$script" sweep --sizes 64M; else twice "$script"; fi
		((status == 0)) || has err 'not run a second time'
		((status)) || ((++accepted))
	done
	echo "$accepted of $count ran again"
	((accepted > count / 5 && accepted < count))
}

each_kind_of_harm_is_named() {
	while IFS='|' read -r said script; do
		twice "$script"
		has err "sh $said.*not run a second time.*--prepare"
	done <<-EOF
		moved .*/d|rm -rf old; mv d old; mkdir d; sort a >d/f
		made a link to .*/b|rm -f x; ln b x; rm b
		appended to .*/b|echo row >>b
		appended to .*/x|echo row >>x
		opened .*/b to change it in place|truncate -s -3 b
		wrote to .*/b, which it reads|$subject map b
		wrote to .*/a, which it reads|sort -r hard >x; mv x a
		created .*/x, which it reads|cat x >y; echo more >>y; mv y x
		removed .*/b|rm b
		made the folder .*/x|[ -d x ] || { mkdir x; sort a >x/f; }
		made the link or node .*/x|ln -s a x
		changed the mode, owner or times of .*/a|chmod g+w a
		sent a signal to process|kill -CONT $BASHPID
		opened a socket|$subject socket
		made system call|$subject unknown-call
	EOF
}

a_descriptor_for_writing_is_written_once() {
	cd "$scratch"
	"${two_runs[@]}" -- sh -c 'echo row >&3' 3>>rows >out 2>err || true
	has err 'descriptor 3'
	[[ $(cat rows) == row ]]
}

ordinary_work_runs_again() {
	for script in 'sort -o b a' 'sort a | uniq | tee x >y' 'cp a x; cp a b; install a y' 'mkdir -p d; wc a >d/f' \
		't=$(mktemp -d); cp a $t; sort $t/a >x.new; mv x.new x; rm -r $t' 'flock lock true 2>>errors' \
		'ls -l >/dev/null; timeout 5 sleep 0 >/dev/stderr' 'truncate -s 9 x; chmod a-w x' \
		'echo "int main(void) { return 0; }" | cc -xc -o b -'; do
		[[ $script != *cc* ]] || command -v cc >/dev/null || continue
		twice "$script"
		((status == 0)) || fail "$script: $(cat err)"
	done
}

the_first_runs_files_stay() {
	cd "$(mktemp -d -p "$scratch")"
	"${two_runs[@]}" -- \
		sh -c 'echo $$ >pid; : >of.$$; truncate -s 64G sparse; echo first $$' >../out 2>../err
	has ../err "first $(cat pid)\$"
	[[ $(echo of.*) == of.$(cat pid) && $(stat -c %s sparse) == $((64 << 30)) ]]
}

# A wrapper of Valgrind stands in for others, who add to a log between the runs.
the_files_of_others_are_let_be() {
	cd "$(mktemp -d -p "$scratch")"
	: >log
	printf '#!/bin/sh\necho theirs >>log; exec %q "$@"\n' "$(command -v valgrind)" >valgrind
	chmod +x valgrind
	PATH=$PWD:$PATH "$CALIBRATE" compare --no-plots -- sh -c ': >>log' >../out 2>../err || true
	[[ $(cat log) == theirs ]]
}

a_later_run_is_stopped_before_it_does_harm() {
	under_valgrind "echo new >x; $subject native-only || rm -r d b" compare
	has err 'subject native-only under Valgrind exited with status 7.*put back in .*/x'
	under_valgrind 'case $LD_PRELOAD in *vgpreload*) echo lost >b ;; esac' compare
	has err 'stopped before it wrote to .*/b'
}

for name in random_scripts each_kind_of_harm_is_named a_descriptor_for_writing_is_written_once \
	ordinary_work_runs_again the_first_runs_files_stay the_files_of_others_are_let_be \
	a_later_run_is_stopped_before_it_does_harm; do
	check "${name//_/ }" "$name"
done
finish
