#!/usr/bin/env bash
# Fuzzes the PTX reader, and then the translator with the interpreter, under ASan and UBSan.
# Usage: tests/fuzz/run.sh [SECONDS FOR EACH]
# The corpus, and any input that fails, stay in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [SECONDS]" >&2
    exit 2
fi

out=build-fuzz
for part in build fuzz; do deploy/dependencies.sh $part; done
nvcc=$(deploy/dependencies.sh nvcc)
mkdir -p $out/ptx $out/program
cp tests/fuzz/seed.ptx $out/ptx/
cp tests/fuzz/seed.ptx $out/program/
"$nvcc" -ptx -G tests/fuzz/seed.cu -o $out/ptx/plain.ptx
"$nvcc" -ptx -lineinfo tests/fuzz/seed.cu -o $out/ptx/optimised.ptx
for kernel in activation_switch atomic_max_cas attention_naive bitonic_shared scan_warps spmv_csr; do
    "$nvcc" -ptx -DFAULT=0 "tests/kernels/$kernel.cu" -o "$out/program/$kernel.ptx"
    "$nvcc" -ptx -DFAULT=1 -G "tests/kernels/$kernel.cu" -o /dev/stdout |
        sed -E '/\.section/,$d; /^\s*(\.loc\s|\/\/|$)/d' >"$out/program/$kernel-plain.ptx"
done

for target in ptx program; do
    clang-14 -std=gnu11 -D_GNU_SOURCE -g -O1 -Iserver -Icuda -fsanitize=fuzzer,address,undefined \
        -fno-sanitize-recover=all -o $out/fuzz_$target tests/fuzz/fuzz_$target.c \
        server/ptx/{read*,dwarf*,token,lookup,mangling,graph,simplify,survey,slice,interpreter,translate/*}.c \
        server/base/{arena,budget,keymap,limit,machine,names,problem}.c -lm
    $out/fuzz_$target -max_total_time="$seconds" -timeout=10 -max_len=32768 -rss_limit_mb=2048 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix=$out/ $out/$target
done
