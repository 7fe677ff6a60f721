#!/usr/bin/env bash
# The kernels' expectations on the other instruction sets: there the whole program, and that
# architecture's own Valgrind, run under QEMU.
. tests/support/tap.sh
. tests/cross/cross.sh

# A second worker would only have the same code translated again.
on_one_processor() {
	taskset -c "$(awk '{ print $39 }' /proc/self/stat)" "$@"
}

# simulate EMULATOR PROFILE PLATFORM CACHES
simulate() {
	local tools=$sysroot/usr/libexec/valgrind

	# Valgrind's launcher would exec a foreign binary, so this starts the tool itself.
	cat >"$scratch/valgrind" <<-END
		#!/bin/sh
		export VALGRIND_LIB='$tools' VALGRIND_LAUNCHER='$scratch/valgrind'
		exec $1 -cpu $2 '$tools/callgrind-$3-linux' "\$@"
	END
	chmod +x "$scratch/valgrind"
	jq -n "{name: \"small\", include: [\"$2\"], geometry: {$4}}" >"$scratch/small.json"
	PATH=$scratch:$PATH QEMU_LD_PREFIX=$sysroot CALIBRATE_SIM_WORKER=$cross/calibrate \
		on_one_processor "$1" -cpu "$2" "$cross/calibrate" --arch "$scratch/small.json" --source sim --no-plots --json \
		--out "$scratch" >"$result" || [[ -s $result ]]
}

retired_counts_hold() {
	holds "$result" 'slopes_of("sim::Ir") | off(["instructions"]; 0.001) | none'
	holds "$result" 'slopes_of("sim::Dr") | off(["loads"]; 0.001) | none'
	holds "$result" 'slopes_of("sim::Dw") | off(["stores"]; 0.001) | none'
}

# check_architecture ARCHITECTURE EMULATOR PROFILE PLATFORM CACHES
check_architecture() {
	result=$scratch/$1.json
	require "$2" jq
	cross_prepare "$1"
	check_first "$1: the simulator runs" simulate "${@:2}"
	check "$1: it met the six named kernels" holds "$result" \
		'["stride", "chase", "walker", "zero-page", "cow", "fault"]
			- (slopes_of("sim::Ir") | map(.kernel)) | none'
	check "$1: instructions, loads and stores are within 0.1%" retired_counts_hold
	check "$1: every counter of the simulator is as documented" holds "$result" \
		'.events | map(select(.source == "sim")) | length >= 6 and all(.verdict == "as-documented")'
}

# Each line of generated code is translated twice over, so these have the profiles' caches with
# fewer sets. test_sim has them at their full sizes.
check_architecture arm64 qemu-aarch64 cortex-a57 arm64 \
	'l1i: {size: "12K", ways: 3, line: 64}, l2: {size: "512K", ways: 16, line: 64}'
check_architecture ppc64el qemu-ppc64le power9 ppc64le \
	'l1i: {size: "16K", ways: 8, line: 128}, l3: {size: "2560K", ways: 20, line: 128}'
finish
