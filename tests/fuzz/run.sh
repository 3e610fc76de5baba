#!/usr/bin/env bash
# Fuzzes the PTX reader under ASan and UBSan: tests/fuzz/run.sh [SECONDS]
# Needs clang-14, libclang-rt-14-dev and nvcc. The corpus, and any input that fails, stay in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [SECONDS]" >&2
    exit 2
fi

out=build-fuzz
nvcc=$(deploy/dependencies.sh nvcc)
mkdir -p $out/corpus
cp tests/fuzz/seed.ptx $out/corpus/
"$nvcc" -ptx -G tests/fuzz/seed.cu -o $out/corpus/plain.ptx
"$nvcc" -ptx -lineinfo tests/fuzz/seed.cu -o $out/corpus/optimised.ptx

clang-14 -std=gnu11 -D_GNU_SOURCE -g -O1 -Wall -Wextra -Wconversion -Werror -Iserver -Icuda \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o $out/fuzz_ptx tests/fuzz/fuzz_ptx.c \
    server/ptx/{read*,dwarf*,token,lookup,mangling}.c server/base/{arena,budget,limit,problem}.c

$out/fuzz_ptx -max_total_time="$seconds" -timeout=5 -max_len=32768 -rss_limit_mb=1024 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix=$out/ $out/corpus
