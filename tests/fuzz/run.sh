#!/usr/bin/env bash
# Fuzzes the PTX reader, the translator with the interpreter, and the readers of requests, under ASan and UBSan.
# Usage: tests/fuzz/run.sh [SECONDS FOR EACH [ptx|program|request]...]
# The corpus, and any input that fails, stay in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [SECONDS [ptx|program|request]...]" >&2
    exit 2
fi

out=build-fuzz
for part in build fuzz; do deploy/dependencies.sh $part; done
nvcc=$(deploy/dependencies.sh nvcc)
mkdir -p $out/ptx $out/program $out/request
printf 'n\0ord=1&dtype=float32\n{"vectors": [[3, -4.5e0], ["NaN", null]]}' >$out/request/rows
printf 'n\3format=csv\n[{"x": 1, "y": 2}, {"y": 0.1, "x": 1e-320}]' >$out/request/objects
printf 'n\7format=npy\n{"x": [1, 16777217], "y": [Infinity, 2]}' >$out/request/axes
printf 'g\5grid=1x1&block=2,1&extent=2\n{"indices": [1, "0"], "values": [5, 6]}' >$out/request/gather
printf 'f\0\n\223NUMPY\1\0\073\0%-58s\nabcdefgh' "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2)}" \
    >$out/request/npy
printf 'h\2grid=1&block=1\n\223NUMPY\1\0\073\0%-58s\n\0\0\0\0\0\0\0\0\223NUMPY\1\0\073\0%-58s\nabcdefgh' \
    "{'descr': '<i8', 'fortran_order': False, 'shape': (1,)}" \
    "{'descr': '<f8', 'fortran_order': False, 'shape': (1,)}" >$out/request/two_arrays
cp tests/fuzz/seed.ptx $out/ptx/
cp tests/fuzz/seed.ptx $out/program/
"$nvcc" -ptx -G tests/fuzz/seed.cu -o $out/ptx/plain.ptx
"$nvcc" -ptx -lineinfo tests/fuzz/seed.cu -o $out/ptx/optimised.ptx
for kernel in activation_switch atomic_max_cas attention_naive bitonic_shared scan_warps spmv_csr; do
    "$nvcc" -ptx -DFAULT=0 "tests/kernels/$kernel.cu" -o "$out/program/$kernel.ptx"
    "$nvcc" -ptx -DFAULT=1 -G "tests/kernels/$kernel.cu" -o /dev/stdout |
        sed -E '/\.section/,$d; /^\s*(\.loc\s|\/\/|$)/d' >"$out/program/$kernel-plain.ptx"
done

targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(ptx program request)
cmake -S . -B build --log-level=WARNING -DCMAKE_CUDA_COMPILER="$nvcc"
cmake --build build --parallel "$(nproc)" --target gridlens_server
"$nvcc" -E -x c++ - <<<'#include <cuda_runtime_api.h>' >$out/runtime.txt
headers=$(grep -m1 -o '/.*/cuda_runtime_api.h' $out/runtime.txt)
# Whatever the sources below call and do not hold comes from these, without the fuzzer's instruments.
libraries=(build/server/libgridlens_server.a build/cuda/libgridlens_cuda.a -ljansson -lstdc++ -lm
    "$(sed -n 's/^CUDA_cudart_static_LIBRARY:[A-Z]*=//p' build/CMakeCache.txt)")
for target in "${targets[@]}"; do
    if [ "$target" = request ]; then
        sources=(server/{base,json,engine}/*.c server/http/{intake,request}.c server/routes/{decode,encode,gather,norm}.c)
    else
        sources=(server/ptx/{read*,dwarf*,token,lookup,mangling,graph,simplify,survey,slice,interpreter,translate/*}.c
            server/base/*.c)
    fi
    clang-14 -std=gnu11 -D_GNU_SOURCE -g -O1 -Iserver -Icuda -Ibuild/cuda -isystem "${headers%/*}" \
        -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o "$out/fuzz_$target" \
        "tests/fuzz/fuzz_$target.c" "${sources[@]}" "${libraries[@]}"
    "$out/fuzz_$target" -max_total_time="$seconds" -timeout=10 -max_len=32768 -rss_limit_mb=2048 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix=$out/ "$out/$target"
done
