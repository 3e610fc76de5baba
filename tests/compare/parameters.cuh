// Has the compiler say what type each argument of a launch becomes, in comments in the PTX.
// A stand-in for each number and buffer converts to whatever the kernel asks for.
#pragma once

#include <type_traits>

namespace parameters {

// `kind` is NumPy's letter for the type, or for what it points to.
template <int Position, typename T>
__device__ void note() {
    constexpr int kind = std::is_floating_point_v<T> ? 'f'
                         : std::is_signed_v<T>       ? 'i'
                         : std::is_unsigned_v<T>     ? 'u'
                                                     : 'V';
    asm volatile("// argument %0 kind %1 bytes %2" ::"n"(Position), "n"(kind), "n"(sizeof(T)));
}

template <int Position>
struct Number {
    template <typename T>
    __device__ operator T() const {
        static_assert(std::is_arithmetic_v<T>, "a number needs a parameter of a built-in type");
        note<Position, T>();
        return 0;
    }
};

template <int Position>
struct Buffer {
    template <typename T>
    __device__ operator T *() const {
        note<Position, std::conditional_t<std::is_void_v<T>, unsigned char, T>>();
        return nullptr;
    }
};

template <typename Kernel>
struct Of;

template <typename... Parameters>
struct Of<void (*)(Parameters...)> {
    static __device__ void take(Parameters...) {}
};

} // namespace parameters
