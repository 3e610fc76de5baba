// Bytes to hexadecimal through a __device__ table.
// Fault: the byte is signed, so its high half can be negative.
//
// kernel = "to_hex"
// grid = 2
// block = 96
// args = [{name = "text", length = 300, expect = "one_to_one"}, {name = "bytes", length = 150, below = 256},
//         150]
// faulty.finding = {kind = "out_of_bounds", buffer = "digits", index = -8}

__device__ char digits[16] = {'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};

__global__ void to_hex(char *text, const unsigned char *bytes, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
#if FAULT
    const signed char byte = bytes[i];
#else
    const unsigned char byte = bytes[i];
#endif
    text[2 * i] = digits[byte >> 4]; // found here
    text[2 * i + 1] = digits[byte & 15];
}
