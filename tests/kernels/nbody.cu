// A step of gravity between all pairs, through tiles of float4.
// Fault: bodies move in place while other blocks still read them.
//
// kernel = "advance"
// grid = 3
// block = 32
// shared_bytes = 512
// args = [{name = "moved", length = 75}, {name = "bodies", length = 75},
//         {name = "speeds", length = 75, expect = "one_to_one"}, 75, 0.01]
// faulty.finding = {kind = "race", buffer = "bodies", index = 0, count = 75}

__device__ void pull(float3 &a, const float4 &me, float4 other) {
    const float3 r = {other.x - me.x, other.y - me.y, other.z - me.z};
    const float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 1e-4f),
                s = other.w * inverse * inverse * inverse;
    a = make_float3(a.x + r.x * s, a.y + r.y * s, a.z + r.z * s);
}

__global__ void advance(float4 *moved, float4 *bodies, float3 *speeds, int n, float dt) {
    extern __shared__ float4 near[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 me = bodies[min(i, n - 1)];
    float3 a = {0, 0, 0};
    for (int first = 0; first < n; first += blockDim.x) {
        near[threadIdx.x] = first + threadIdx.x < n ? bodies[first + threadIdx.x] : make_float4(0, 0, 0, 0);
        __syncthreads();
        for (int j = 0; j < blockDim.x; j++)
            pull(a, me, near[j]);
        __syncthreads();
    }
    if (i >= n)
        return;
    float3 &v = speeds[i];
    v = make_float3(v.x + a.x * dt, v.y + a.y * dt, v.z + a.z * dt);
    float4 *to = FAULT ? bodies : moved;
    to[i] = make_float4(me.x + v.x * dt, me.y + v.y * dt, me.z + v.z * dt, me.w); // found here
}
