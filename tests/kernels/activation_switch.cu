// A bias and an activation chosen by a switch, with printf and assert.
// Fault: the caller names an activation that does not exist.
//
// kernel = "activate"
// grid = 2
// block = 64
// args = [{name = "x", length = 117, expect = "one_to_one"}, {name = "bias", length = 13}, 117, 13, 2]
// faulty.args = [{name = "x", length = 117, expect = "one_to_one"}, {name = "bias", length = 13}, 117, 13, 4]
// faulty.finding = {kind = "assertion"}

#include <assert.h>
#include <stdio.h>

enum Activation { IDENTITY, RELU, GELU, SILU };

__global__ void activate(float *x, const float *bias, int n, int channels, int which) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(n % channels == 0);
    if (i == 0)
        printf("%d elements, first bias %f\n", n, bias[0]);
    if (i >= n)
        return;
    float v = x[i] + bias[i % channels];
    switch (which) {
    case IDENTITY:
        break;
    case RELU:
        v = v > 0 ? v : 0;
        break;
    case GELU:
        v = 0.5f * v * (1 + tanhf(0.79788456f * (v + 0.044715f * v * v * v)));
        break;
    case SILU:
        v /= 1 + expf(-v);
        break;
    default:
        assert(!"unknown activation"); // found here
    }
    x[i] = v;
}
