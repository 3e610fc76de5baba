// A sparse matrix times a vector, with loop bounds and columns from given values.
// Fault: a row's end is taken as inclusive.
//
// kernel = "spmv"
// grid = 2
// block = 4
// args = [7, {name = "starts", values = [0, 3, 3, 4, 9, 11, 12, 15]},
//         {name = "columns", values = [0, 2, 8, 1, 0, 3, 4, 6, 7, 2, 5, 8, 1, 4, 6]},
//         {name = "weights", length = 15}, {name = "x", length = 9},
//         {name = "y", length = 7, expect = "one_to_one"}]
// faulty.finding = {kind = "out_of_bounds", buffer = "columns", index = 15, count = 1}

__global__ void spmv(int rows, const int *starts, const int *columns, const double *weights, const double *x,
                     double *y) {
    int row = blockDim.x * blockIdx.x + threadIdx.x;
    if (row < rows) {
        double sum = 0;
        for (int k = starts[row]; FAULT ? k <= starts[row + 1] : k < starts[row + 1]; k++)
            sum += weights[k] * x[columns[k]]; // found here
        y[row] = sum;
    }
}
