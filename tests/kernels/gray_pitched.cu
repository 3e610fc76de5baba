// Colour to grey over rows with a pitch in bytes.
// Fault: the pitch is added to a pointer to pixels.
//
// kernel = "to_gray"
// grid = [2, 2]
// block = [16, 8]
// args = [{name = "gray", length = 275, expect = "one_to_one"}, {name = "image", length = 352}, 128, 25, 11]
// faulty.finding = {kind = "out_of_bounds", buffer = "image", index = 384}

__global__ void to_gray(unsigned char *gray, const uchar4 *image, size_t pitch, int w, int h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h)
        return;
#if FAULT
    const uchar4 *row = image + y * pitch;
#else
    const uchar4 *row = (const uchar4 *)((const char *)image + y * pitch);
#endif
    const uchar4 p = row[x];
    gray[y * w + x] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}
