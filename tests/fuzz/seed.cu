// Gives the fuzzer debug information with one of each kind of type and of variable.
struct Base {
    bool flag;
};

enum Side { LEFT };

struct Node : Base {
    short grid[2][3];
    unsigned bits : 3;
    Side side;
    const Node *next;
    union {
        int whole;
        float real;
    } value;
};

namespace tables {
__constant__ int steps[3] = {1, -2};
}

__device__ __forceinline__ float pick(int at) {
    float pair[2] = {1, 2};
    return pair[at];
}

__global__ void walk(Node node, float *out, int at) {
    __shared__ float tile[2][4];
    tile[1][at] = pick(tables::steps[at]);
    *out = tile[at][0] + node.grid[at][0];
}
