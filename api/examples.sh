#!/usr/bin/env bash
# One request of each kind. Usage: api/examples.sh [URL]
set -euo pipefail
url=${1:-http://localhost:8470}

call() {
    printf '\n# %s\n' "$1"
    curl -sS --fail-with-body "$url$2" "${@:3}"
}

call "The GPUs, their pools and the limits" /v1/devices
call "Each thread's index, drawn in place" '/v1/map?grid=2x2&block=4x2&extent=7x4&format=diagram'
call "Chosen columns as CSV" '/v1/map?grid=2&block=3&scheme=thread_major&columns=block,thread,index&format=csv'
call "The last page of a huge launch" /v1/map \
    -d '{"grid": [2147483647, 65535], "block": 1024, "offset": "144112988985492478", "columns": ["index", "lane"]}'
call "Who owns elements 35 and 36, and is it block (0, 1)?" /v1/locate \
    -d '{"grid": [2, 2], "block": [4, 4], "indices": [35, 36], "from_block": [0, 1]}'
call "Is this formula one to one?" /v1/check \
    -d '{"grid": [2, 3], "block": 4, "index": "(blockIdx.y * blockDim.x + blockIdx.x) * 4 + threadIdx.x"}'
call "Norms of a file of vectors" /v1/norm --data-binary "@$(dirname "$0")/points.json"
call "1-norms of separate arrays, in float32" /v1/norm \
    -d '{"x": [3, 0.1], "y": [-4, 0.2], "ord": 1, "dtype": "float32"}'
