# shellcheck shell=bash
# Building for other architectures. To be sourced, at the top of the tree.

# Sets $triplet, $sysroot (that architecture's packages) and $cross (our programs for it).
cross_select() {
	architecture=$1 suite='' compiler_options=''
	cross=$(realpath -m "${BUILD:-build}/$architecture")
	sysroot=$cross/sysroot
	case $architecture in
	arm64) triplet=aarch64-linux-gnu packages=(linux-image-cloud-arm64 busybox-static valgrind) ;;
	ppc64el) triplet=powerpc64le-linux-gnu packages=(valgrind) ;;
	riscv64)
		# It came with Debian 13, whose libraries need their own C library. It has no Valgrind.
		triplet=riscv64-linux-gnu
		packages=(linux-image-riscv64 busybox-static libc6-dev linux-libc-dev
			"binutils-$triplet")
		suite=trixie compiler_options=" --sysroot=$sysroot -B$sysroot/usr/lib/$triplet"
		;;
	esac
}

# Tests that run side by side share one build for each architecture.
cross_alone() {
	mkdir -p "$cross"
	flock "$cross/lock" "$@"
}

cross_fetch() {
	SUITE=$suite cross_alone tests/cross/sysroot "$architecture" "$sysroot" "${packages[@]}" \
		libglib2.0-dev libjansson-dev libhwloc-dev libpfm4-dev
}

# Takes make's targets; by default, the program. The kernels are compiled as users get them,
# and the rest as is quickest.
cross_make() {
	local libraries=$sysroot/usr/lib/$triplet

	PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_PATH='' \
		cross_alone make BUILD="$cross" CC="$triplet-gcc$compiler_options" AR="$triplet-ar" \
		CFLAGS=-Og KERNEL_CFLAGS=-O2 \
		CPPFLAGS="-isystem $sysroot/usr/include -isystem $sysroot/usr/include/$triplet" \
		LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries ${CROSS_LDFLAGS-}" "$@" >/dev/null
}

# For a test script: selects the architecture and builds for it, or gives up.
# shellcheck disable=SC2154 # $scratch is from tap.sh
cross_prepare() {
	cross_select "$1"
	require "$triplet-gcc" apt-get
	cross_fetch >"$scratch/fetch.log" 2>&1 ||
		give_up "apt's sources gave no $1 packages: $(tail -n 1 "$scratch/fetch.log")"
	check_first "the program builds for $1" cross_make all
}
