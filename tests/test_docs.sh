#!/usr/bin/env bash
# Runs the commands in each page's ```console blocks, in order, in an empty folder, and compares
# what they print with what the page shows. docs/testing.md has the rules.
. tests/support/tap.sh

# Two lines for each command: itself, and a pattern for its output or nothing.
commands_of() {
	awk 'function end_command() {
			if (command != "") print command "\n" (shown == "" ? "" : "^\\s*\\Q" shown "\\E\\s*$")
			command = shown = ""
		}
		/^ *```/ { end_command(); inside = /```console/; varies = /varies/; next }
		!inside { next }
		!continued && /^ *\$ / { end_command() }
		continued || sub(/^ *\$ /, "") { continued = sub(/\\$/, ""); command = command $0; next }
		NF {
			$1 = $1
			if (varies) gsub(/(^| )~?[0-9]([0-9,.]*[0-9])?[KMG]?/, "\\E\\s*~?(?>\\d+(?:[,.]\\d+)*[KMG]?)\\Q")
			gsub(/ ?\.\.\. ?/, "\\E.*?\\Q")
			shown = shown (shown == "" ? "" : "\\E\\s*\\Q") $0
		}' "$1"
}

# matches PATTERN FILE...
matches() {
	cat "${@:2}" | tr -s ' \n' ' ' | grep -qP -- "$1"
}

run_commands() {
	local line shown status out=$scratch/out err=$scratch/err

	cd "$(mktemp -d -p "$scratch")"
	set +eu
	while IFS= read -r -u 3 line && IFS= read -r -u 3 shown; do
		eval "$line" >"$out" 2>"$err" 3<&-
		status=$?
		# 1 and 3 are verdicts, and 141 is a pipe that `head` has closed.
		[[ $status == [013] || $status == 141 ]] ||
			{ tail -n 20 "$out" "$err" && echo "status $status: $line" && return 1; }
		[[ -z $shown ]] || matches "$shown" "$out" || matches "$shown" "$err" "$out" ||
			{ head -n 50 "$out" && echo "the page shows other output for: $line" && return 1; }
	done 3< <(commands_of "$tree/$1")
}

anchors_of() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links_resolve() {
	local page target anchor file

	for page in *.md docs/*.md results/reference/*.md; do
		while IFS='#' read -r target anchor; do
			file=$(dirname "$page")/${target:-$(basename "$page")}
			[[ -e $file ]] || fail "$page links to $target, which is not there"
			[[ -z $anchor ]] || grep -qxF -- "$anchor" <(anchors_of "$file") ||
				fail "$page links to $target#$anchor, which is no heading"
		done < <(grep -oP '(\]\(|src=")\K[^):"]+(?=[)"])' "$page")
	done
}

shopt -s nullglob
PATH=$(dirname "$CALIBRATE"):$PATH
for page in ${PAGES:-*.md docs/*.md}; do
	[[ -z $(commands_of "$page") ]] || check "the commands of $page print what it shows" run_commands "$page"
done
check "links lead to files and headings" links_resolve
finish
