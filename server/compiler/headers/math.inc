// The overloads of <cmath> for integers and mixed types, as in sqrt(n) and pow(2, k), which NVRTC finds ambiguous.
#pragma once

template <class T>
concept __gridlens_number = !__is_class(T) && !__is_union(T) && requires(T x) { x * x; };
template <class T>
concept __gridlens_integer = __gridlens_number<T> && requires(T x) { x % x; };

#define __GRIDLENS_UNARY(name) \
    template <__gridlens_integer T> __device__ inline double name(T x) { return name((double)x); }
#define __GRIDLENS_BINARY(name) \
    template <__gridlens_number A, __gridlens_number B> \
    __device__ inline double name(A a, B b) { return name((double)a, (double)b); }

__GRIDLENS_UNARY(sqrt) __GRIDLENS_UNARY(cbrt) __GRIDLENS_UNARY(fabs) __GRIDLENS_UNARY(exp) __GRIDLENS_UNARY(exp2)
__GRIDLENS_UNARY(log) __GRIDLENS_UNARY(log2) __GRIDLENS_UNARY(log10) __GRIDLENS_UNARY(floor) __GRIDLENS_UNARY(ceil)
__GRIDLENS_UNARY(round) __GRIDLENS_UNARY(trunc) __GRIDLENS_UNARY(sin) __GRIDLENS_UNARY(cos) __GRIDLENS_UNARY(tan)
__GRIDLENS_UNARY(atan) __GRIDLENS_UNARY(tanh)
__GRIDLENS_BINARY(pow) __GRIDLENS_BINARY(fmod) __GRIDLENS_BINARY(fmin) __GRIDLENS_BINARY(fmax)
__GRIDLENS_BINARY(atan2) __GRIDLENS_BINARY(hypot)
