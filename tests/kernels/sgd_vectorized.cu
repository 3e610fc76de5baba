// A momentum step, four weights at a time, with a scalar tail.
// Fault: the tail is forgotten.
//
// kernel = "step"
// grid = 2
// block = 64
// args = [{name = "weights", length = 1003, expect = "one_to_one"}, {name = "momenta", length = 1003},
//         {name = "gradients", length = 1003}, 1003, [0.1, 0.9]]
// faulty.finding = {kind = "gap", buffer = "weights", index = 1000, count = 3}

struct Rates {
    float learning, decay;
};

__device__ void update(float &w, float &m, float g, Rates r) {
    m = r.decay * m + g;
    w -= r.learning * m;
}

__global__ void step(float *weights, float *momenta, const float *gradients, long n, Rates r) {
    const long me = blockIdx.x * blockDim.x + threadIdx.x;
    for (long i = me; i < n / 4; i += blockDim.x * gridDim.x) {
        float4 w = ((float4 *)weights)[i], m = ((float4 *)momenta)[i];
        const float4 g = ((const float4 *)gradients)[i];
        for (int k = 0; k < 4; k++)
            update((&w.x)[k], (&m.x)[k], (&g.x)[k], r);
        ((float4 *)weights)[i] = w;
        ((float4 *)momenta)[i] = m;
    }
#if !FAULT
    if (const long i = n / 4 * 4 + me; i < n)
        update(weights[i], momenta[i], gradients[i], r);
#endif
}
