#!/usr/bin/env bash
# `calibrate kernel FILE` on this machine. tests/guest/test_own_loop.sh has AArch64 and a PMU.
# shellcheck disable=SC2016 # dollars are the assembler's
. tests/support/tap.sh
require jq valgrind cc

# loop STATUS FILE TEXT [ARGUMENT]...
loop() {
	local status=0

	cd "$scratch"
	printf '%b' "$3" >"$2"
	"$CALIBRATE" kernel --json "$2" "${@:4}" >out 2>err || status=$?
	((status == $1)) || fail "status $status, not $1: $(cat err)"
}

reads() { holds out "event(\"$1\").per_unit | $2"; }

# refused PATTERN FILE TEXT
refused() {
	loop 2 "${@:2}" --event rusage::faults --source perf
	has err "$1"
	[[ ! -s out ]] || fail "it printed a result"
}

faults='#include <stdio.h>
#include <sys/mman.h>
static volatile char *pages;
void prepare(void) { puts("no JSON"); pages = mmap(0, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
void run(unsigned long n)
{
	while (n--) {
		madvise((char *)pages, 1 << 20, MADV_DONTNEED);
		pages[0] = pages[1 << 17] = pages[1 << 18] = 1;
	}
}'
walk='add $64,%rax\nand $0xfffff,%eax\nmov (%rdi,%rax),%rbx\nadd %rbx,%rcx'

faults_are_exact_in_c() {
	loop 0 "a loop.c" "$faults" --event "$1" --expect page_faults=3
	reads "$1" '.observed == 3 and .agreement == "agrees"'
	loop 1 a.c "$faults" --event "$1" --expect page_faults=3.1
	loop 3 a.c "$faults" --event "$1" --expect loads=3
}

faults_are_exact_in_a_body() {
	loop 0 a.s 'mov rdi, r14\nmov esi, 4096\nmov edx, 4\nmov eax, 28\nsyscall\nmov qword ptr [r14], 1' \
		--event "$1" --expect page_faults=1
	reads "$1" '.observed == 1'
}

the_loop_is_taken_off() {
	loop 0 a.s "$walk" --arch nehalem
	reads sim::Ir '.observed == 4 and .empty_loop == 2'
	reads sim::Bc '.observed == 0'
	holds out '.events | all(.summary | test("Agrees|outside") | not)'
}

# Had each window started over, 16 and 64 lines would have stayed in L1D.
registers_carry_on() {
	loop 0 a.s "$walk" --arch nehalem -n 16 --event sim::D1mr --expect l1d_stream_miss=1
}

both_syntaxes_as_people_save_them() {
	for body in '\xef\xbb\xbf  add rax, 1 # 100%\r\n  imul rbx, rax\r\n' 'add $1,%rax # not rbx\nagain: imul %rax,%rbx' \
		'.intel_syntax noprefix\ninc rax\nnop\n.data\n.quad 1'; do
		loop 0 a.s "$body" --event sim::Ir --expect instructions=2
	done
}

the_simulator_says_what_is_expected() {
	loop 3 a.s "$walk" --arch coppermine --event INST_RETIRED
	reads sim::Ir '.observed == 4'
	"$CALIBRATE" kernel a.s --arch coppermine --event INST_RETIRED >text || true
	has text 'INST_RETIRED +not measured +4$'
}

# Loads whose values are unused, three that modify memory, and a bit test between registers.
the_counts_are_what_a_processor_retires() {
	loop 0 a.s 'mov (%rdi),%rax\nmov 8(%rdi),%rax\nincq (%rdi)\nlock xadd %rax,8(%rdi)\nshlw 16(%rdi)
		cmpq $1,(%rdi)\nmov %rax,24(%rdi)\nbt %rbx,%rcx'
	reads sim::Dr '.observed == 6'
	reads sim::Dw '.observed == 4'
}

a_string_instruction_is_one_and_its_stores_are_unknown() {
	cd "$scratch"
	printf 'mov %%r14,%%rdi\nmov $64,%%ecx\nrep stosb\n' >a.s
	"$CALIBRATE" kernel a.s -n 16 --arch nehalem --event INST_RETIRED:ANY_P,MEM_INST_RETIRED:STORES >text || true
	has text 'ANY_P +not measured +3$'
	has text 'STORES +not measured$'
}

measured_weights_predict() {
	cd "$scratch"
	"$CALIBRATE" --event rusage::faults --no-plots --json >weights.json
	loop 1 a.c "$faults" --event rusage::faults --expect page_faults=2 --result weights.json
	reads rusage::faults '(.predicted - 2 | fabs) < 0.01 and (.unexplained - 1 | fabs) < 0.01'
}

on_x86() { if [[ $(uname -m) == x86_64 ]]; then check "$@"; else skip "$1" "the body is x86-64's"; fi; }

sources=(rusage::faults)
"$CALIBRATE" kernel fault --event page-faults --source perf --json --no-plots --out "$scratch" |
	jq -e '.events[0].reason' >/dev/null || sources+=(page-faults)
for event in "${sources[@]}"; do
	check "$event is exact on a C file, and decides the status" faults_are_exact_in_c "$event"
	on_x86 "$event is exact on a body" faults_are_exact_in_a_body "$event"
done
check "measured weights predict, and leave the rest unexplained" measured_weights_predict
on_x86 "the loop around a body is taken off" the_loop_is_taken_off
on_x86 "registers carry on from window to window" registers_carry_on
on_x86 "both syntaxes are taken, as people save them" both_syntaxes_as_people_save_them
on_x86 "the simulator says what is expected" the_simulator_says_what_is_expected
on_x86 "the counts are what a processor retires" the_counts_are_what_a_processor_retires
on_x86 "a string instruction is one, and its stores are unknown" a_string_instruction_is_one_and_its_stores_are_unknown
check "a build error is the compiler's, with its line" refused 'a.c:2:.*nowhere' a.c '\nint x = nowhere;'
check "a missing run() is named" refused 'must define' a.c 'int walk;'
check "a crash is reported" refused 'crashed' a.c 'void run(unsigned long n) { *(volatile int *)n = 1; }'
check "so is a late one" refused 'crashed' a.c \
	'void run(unsigned long n) { static int calls; if (++calls > 40) *(volatile int *)8 = n; }'
check "exit(0) is no success" refused 'ended the process' a.c '#include <stdlib.h>\nvoid run(unsigned long n) { exit(0); }'
check "a hang is stopped" refused 'hung' a.c 'void run(unsigned long n) { for (volatile int i = 1; i;); }'
on_x86 "an assembler's error has the user's line" refused 'a.s:2:' a.s 'nop\nbogus'
on_x86 "a changed counter is named" refused 'changes %r15' a.s 'mov $1,%r15'
on_x86 "a changed stack pointer is named" refused 'stack pointer' a.s 'push %rax'
on_x86 "a walk off the buffer is named" refused 'buffer' a.s 'add $4096,%rdi\nmov (%rdi),%rax'
finish
