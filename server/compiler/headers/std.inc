// The part of namespace std that device code uses. libcu++ has it all, but takes half a second to compile.
#pragma once
#include <gridlens/math>

namespace std {

using ::size_t, ::ptrdiff_t;
using nullptr_t = decltype(nullptr);
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using intptr_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using uintptr_t = unsigned long long;

using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::ceilf, ::copysign, ::cos, ::cosf, ::cosh, ::erf,
    ::erfc, ::exp, ::exp2, ::expf, ::expm1, ::fabs, ::fabsf, ::floor, ::floorf, ::fma, ::fmax, ::fmaxf, ::fmin,
    ::fminf, ::fmod, ::frexp, ::hypot, ::isfinite, ::isinf, ::isnan, ::labs, ::ldexp, ::llabs, ::llround, ::log,
    ::log10, ::log1p, ::log2, ::logf, ::lrint, ::lround, ::nearbyint, ::pow, ::powf, ::rint, ::round, ::signbit,
    ::sin, ::sinf, ::sinh, ::sqrt, ::sqrtf, ::tan, ::tanh, ::trunc;
using ::free, ::malloc, ::memcpy, ::memset, ::printf;

template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
template <class T> constexpr void swap(T &a, T &b) { T first = a; a = b; b = first; }

// With nvcc on Linux int64_t is long, so code mixes it with long, and uint64_t with size_t.
template <class A, class B> constexpr bool __gridlens_twins = false;
template <> inline constexpr bool __gridlens_twins<long, long long> = true;
template <> inline constexpr bool __gridlens_twins<unsigned long, unsigned long long> = true;
template <class A, class B> requires(__gridlens_twins<A, B> || __gridlens_twins<B, A>)
constexpr A min(A a, B b) { return b < a ? b : a; }
template <class A, class B> requires(__gridlens_twins<A, B> || __gridlens_twins<B, A>)
constexpr A max(A a, B b) { return a < b ? b : a; }

template <class T, T Value> struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = Value;
    constexpr operator T() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class T> T &&declval();
template <class T> struct type_identity { using type = T; };

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> : type_identity<T> {};
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;
template <bool, class A, class B> struct conditional : type_identity<A> {};
template <class A, class B> struct conditional<false, A, B> : type_identity<B> {};
template <bool If, class A, class B> using conditional_t = typename conditional<If, A, B>::type;
template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

#define __GRIDLENS_REMOVE(name, pattern) \
    template <class T> struct name : type_identity<T> {}; \
    template <class T> struct name<pattern> : type_identity<T> {}; \
    template <class T> using name##_t = typename name<T>::type;
__GRIDLENS_REMOVE(remove_const, const T)
__GRIDLENS_REMOVE(remove_volatile, volatile T)
__GRIDLENS_REMOVE(remove_pointer, T *)
__GRIDLENS_REMOVE(remove_reference, T &)
template <class T> struct remove_reference<T &&> : type_identity<T> {};
template <class T> struct remove_pointer<T *const> : type_identity<T> {};
template <class T> using remove_cv_t = remove_const_t<remove_volatile_t<T>>;
template <class T> struct remove_cv : type_identity<remove_cv_t<T>> {};
template <class T> using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <class T> T __gridlens_by_value(T);
template <class T> using decay_t = decltype(__gridlens_by_value(declval<T>()));
template <class T> struct decay : type_identity<decay_t<T>> {};

template <class T, class... Any> constexpr bool __gridlens_one_of = (is_same_v<remove_cv_t<T>, Any> || ...);
template <class T> constexpr bool __gridlens_signed = false;
template <__gridlens_number T> constexpr bool __gridlens_signed<T> = !__is_enum(T) && T(-1) < T(0);
#define __GRIDLENS_TRAIT(name, ...) \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    template <class T> struct name : bool_constant<name##_v<T>> {};
__GRIDLENS_TRAIT(is_floating_point, __gridlens_one_of<T, float, double>)
__GRIDLENS_TRAIT(is_integral, __gridlens_one_of<T, bool, char, signed char, unsigned char, short, unsigned short,
                                                int, unsigned, long, unsigned long, long long, unsigned long long>)
__GRIDLENS_TRAIT(is_arithmetic, is_integral_v<T> || is_floating_point_v<T>)
__GRIDLENS_TRAIT(is_signed, is_arithmetic_v<T> && __gridlens_signed<remove_cvref_t<T>>)
__GRIDLENS_TRAIT(is_unsigned, is_arithmetic_v<T> && !is_signed_v<T>)
__GRIDLENS_TRAIT(is_pointer, !is_same_v<remove_pointer_t<T>, T>)
__GRIDLENS_TRAIT(is_void, __gridlens_one_of<T, void>)
__GRIDLENS_TRAIT(is_trivially_copyable, __is_trivially_copyable(T))

template <class T> struct numeric_limits {
    static_assert(is_integral_v<T>, "std::numeric_limits knows only the built-in number types here");
    static constexpr bool is_specialized = true, is_integer = true, is_signed = is_signed_v<T>, has_infinity = false;
    static constexpr int digits = is_same_v<T, bool> ? 1 : 8 * (int)sizeof(T) - is_signed;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(~(unsigned long long)max()) : T(0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
};
#define __GRIDLENS_LIMITS(T, bits, least, most, step) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true, has_infinity = true; \
        static constexpr int digits = bits; \
        static constexpr T min() { return least; } \
        static constexpr T max() { return most; } \
        static constexpr T lowest() { return -most; } \
        static constexpr T epsilon() { return step; } \
        static constexpr T infinity() { return __gridlens_float(0x7f800000); } \
        static constexpr T quiet_NaN() { return __gridlens_float(0x7fc00000); } \
    };
__GRIDLENS_LIMITS(float, 24, 0x1p-126f, 0x1.fffffep127f, 0x1p-23f)
__GRIDLENS_LIMITS(double, 53, 0x1p-1022, 0x1.fffffffffffffp1023, 0x1p-52)

} // namespace std
