#!/usr/bin/env bash
# The hardware path on RISC-V, through Linux's SBI driver and OpenSBI. QEMU counts the misses of its
# own TLB, which has no fixed size and is not asked about code that is already translated. So only
# first touches are held to a figure. It counts instructions exactly, but in every mode.
# shellcheck disable=SC2016 # the guest's shell and jq expand what is quoted
. tests/support/tap.sh
. tests/cross/cross.sh

# In the guest: `run NAME COMMAND...` leaves NAME.json, NAME.err and NAME.status.
prelude='run() { name=$1; shift; "$@" >$name.json 2>$name.err; echo $? >$name.status; }
measure="calibrate --json --no-plots --source perf --out /tmp/out"
loop() { name=$1; shift; CC=assemble run $name calibrate kernel --json --source perf --out /tmp/out $name.s "$@"; }
'

with_sscofpmf='
run counted $measure --event instructions:uk,dTLB-load-misses,dTLB-store-misses,iTLB-load-misses
for way in user syscall; do
	run $way env CALIBRATE_READ=$way $measure --event instructions --kernel branch
done
run timed calibrate timing --json --no-plots --out /tmp/out

mkdir -p /tmp/list/qemu
echo "0x0-0x[[:xdigit:]]+-0x[[:xdigit:]]+,v1,qemu,core" >/tmp/list/mapfile.csv
echo "[{\"EventName\": \"FW_ACCESS_LOAD\", \"ConfigCode\": \"0x8000000000000002\"}]" >/tmp/list/qemu/a.json
run raw $measure --events-file /tmp/list --event fw_access_load,r77 --kernel branch

printf "addi a1, a1, 1\nld a2, 0(a0)\nsd a1, 8(a0)\n" >three.s
printf ".rept 3000\nnop\n.endr\n" >long.s
echo "li s11, 1" >counter.s
echo "addi sp, sp, -16" >stack.s
loop three --event instructions --expect instructions=3
loop long --event instructions --expect instructions=3000
loop counter
loop stack'

# As on a U74. QEMU has no caches; with some in a profile, the points that need their sizes run too.
without_sscofpmf='
echo "{\"name\": \"small\", \"include\": [\"riscv64\"], \"geometry\": {
	\"l1i\": {\"size\": \"8K\", \"line\": 64}, \"l1d\": {\"size\": \"8K\", \"line\": 64},
	\"l2\": {\"size\": \"64K\", \"line\": 64}}}" >/tmp/small.json
run one_mode $measure --arch /tmp/small.json --event instructions,dTLB-load-misses,dTLB-store-misses'

boot() {
	tests/guest/boot --keep "$scratch" --riscv "$1" --add tests/guest/assemble \
		--add "$sysroot/usr/bin/$triplet-as" --add "$sysroot/usr/bin/$triplet-ld" "$prelude$2"
}

# shows NAME CONDITION...
shows() {
	cd "$scratch"
	cat "$1.err"
	for condition in "${@:2}"; do holds "$1.json" "$condition"; done
}

# The count also has Linux's instructions, where a point enters it.
exact() {
	echo "slopes_of(\"$1\")"' | map(select(.kernel != "fault" and .params.kind != "syscall"))
		| length > 10 and (off(["instructions"]; 0) | none)'
}

# first_touches EVENT LOAD STORE FETCH: what it counts for each first touch of a page of that kind.
first_touches() {
	shows counted "slopes_of(\"$1\")"' | map(select(.params.start == "cold-tlb"))
		| (map(.params.op // "fetch") | unique) == ["fetch", "load", "store"]
		and (map(select(.slope - {load: '"$2"', store: '"$3"', fetch: '"$4"'}[.params.op // "fetch"]
			| fabs > 0.02) | {params, slope}) | none)'
}

ways_agree() {
	for way in user syscall; do
		shows "$way" "$(exact instructions)" ".machine.counter_reads == \"$way\""
	done
}

refused() {
	has "$scratch/$1.err" "$2"
	has "$scratch/$1.status" '^2$'
}

stored_run_is_labelled() {
	"$CALIBRATE" report --no-plots results/reference/emulated-qemu-riscv64.json >"$scratch/said" || true
	has "$scratch/said" "QEMU: perhaps emulated, and no chip's counts"
	has "$scratch/said" '^instructions:uk +as-documented'
}

check "the stored run opens, and says that it is no chip's" stored_run_is_labelled
require qemu-system-riscv64 cpio jq
cross_prepare riscv64
check_first "the guest runs" boot rv64,sscofpmf=true "$with_sscofpmf"
check_first "the guest runs without Sscofpmf" boot rv64,sscofpmf=false "$without_sscofpmf"

check "instructions are as documented, with exact slopes" shows counted \
	'event("instructions:uk").verdict == "as-documented"' "$(exact instructions:uk)"
check "dTLB-load-misses is 1 for a load's first touch, and for no other" first_touches dTLB-load-misses 1 0 0
check "dTLB-store-misses is 1 for a store's, and for no other" first_touches dTLB-store-misses 0 1 0
check "iTLB-load-misses is 1 for a fetch's, and for no other" first_touches iTLB-load-misses 0 0 1
check "without cache sizes, a cache's misses are not ruled out, and it says so" shows counted \
	'event("dTLB-load-misses") | .verdict == "inconclusive" and (.remarks | any(test("cache sizes")))'
check "with them, the first touches carry the data TLB's events" shows one_mode \
	'[event("dTLB-load-misses:uk", "dTLB-store-misses:uk").verdict] == ["as-documented", "as-documented"]'
check "the emulator's times put no point in doubt" shows counted '.points | all(.doubted | not)'
check "the result names QEMU and the generic profile" shows counted \
	'.machine.hypervisor == "QEMU" and .arch == "riscv64"'
check "points without their flush or vectors say so" shows counted \
	'[.points[].left_out // empty] | any(test("no cache flush")) and any(test("no vectors"))'
check "reading in user space and by read() are both exact" ways_agree
check "the clock gives no figure for an emulator" shows timed \
	'.levels | length > 0 and all(.measured == null and (.finding | test("emulated")))'
check "a list's event is counted, and a code that the firmware lacks says so" shows raw \
	'event("FW_ACCESS_LOAD").readings | length > 0' 'event("r77").summary | test("firmware")'
check "a body's instructions are exact" shows three '.events[0].per_unit.observed == 3'
check "so are those of a body past a branch's reach" shows long '.events[0].per_unit.observed == 3000'
check "a changed counter is named" refused counter 'changes s11'
check "a changed stack pointer is named" refused stack 'stack pointer'
check "counters that cannot leave Linux out get :uk, and are exact" shows one_mode \
	'event("instructions:uk").verdict == "as-documented"' "$(exact instructions:uk)" \
	'["chase", "stride", "walker", "wrong-path"] - (slopes_of("instructions:uk") | map(.kernel)) | none'
finish
