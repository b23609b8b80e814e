# R's long double in software, for compiled kernels; extended.py explains it, and gives the same bits.
# Only 64-bit integers are used, since Microsoft's compiler has no wider ones.

from libc.math cimport INFINITY, NAN, ldexp, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    const uint64_t TOP_BIT "0x8000000000000000ULL"
    const uint64_t EXPONENT_BITS "0x7FF0000000000000ULL"
    const uint64_t LOW_HALF "0xFFFFFFFFULL"

# Exponents that mark the special values. Under NOT_FINITE, a mantissa of TOP_BIT is an infinity.
cdef enum:
    OF_ZERO = -1048576
    NOT_FINITE = 1048576

# mantissa * 2**exponent, where the mantissa is 0 or has its top bit set.
ctypedef struct Extended:
    uint64_t mantissa
    int exponent
    int is_negative


cdef inline Extended _made(uint64_t mantissa, int exponent, int is_negative) noexcept:
    cdef Extended a
    a.mantissa, a.exponent, a.is_negative = mantissa, exponent, is_negative
    return a


cdef inline uint64_t _bits_of(double x) noexcept:
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits


cdef inline Extended widen(double x) noexcept:
    cdef uint64_t bits = _bits_of(x)
    cdef uint64_t fraction = bits << 12 >> 1
    cdef int biased = <int> (bits << 1 >> 53), is_negative = <int> (bits >> 63)
    if biased == 0:  # zero or subnormal
        return _normalised(fraction, 0, -1085, is_negative)
    return _made(TOP_BIT | fraction, NOT_FINITE if biased == 2047 else biased - 1086, is_negative)


cdef inline double narrow(Extended a) noexcept:
    if a.exponent == NOT_FINITE or a.mantissa == 0:
        return _stand_in(a)
    cdef int dropped = 11 if a.exponent >= -1085 else -1074 - a.exponent  # more, if subnormal
    cdef uint64_t kept = 0, rest = 0
    if dropped <= 64:
        kept, rest = a.mantissa >> 1 >> (dropped - 1), a.mantissa << (64 - dropped)
    kept += (rest | (kept & 1)) > TOP_BIT
    cdef double size = ldexp(<double> kept, a.exponent + dropped)
    return -size if a.is_negative else size


cdef inline double leading_power(double x) noexcept:
    cdef uint64_t bits = _bits_of(x) & EXPONENT_BITS
    memcpy(&x, &bits, 8)
    return x


cdef inline bint is_positive(Extended a) noexcept:
    return _stand_in(a) > 0


cdef inline bint fits_double(Extended a) noexcept:
    return a.exponent < 960 or (a.exponent == 960 and ~a.mantissa >= 2047)


cdef inline Extended add(Extended a, Extended b) noexcept:
    # Masks choose the larger and apply the signs, since branches on data would often mispredict.
    cdef int swap = -<int> (
        (b.exponent > a.exponent) | ((b.exponent == a.exponent) & (b.mantissa > a.mantissa))
    )
    cdef uint64_t difference = (a.mantissa ^ b.mantissa) & <uint64_t> <int64_t> swap
    cdef uint64_t large = a.mantissa ^ difference, lesser = b.mantissa ^ difference
    cdef int exponent = a.exponent ^ ((a.exponent ^ b.exponent) & swap)
    cdef int gap = 2 * exponent - a.exponent - b.exponent
    cdef int is_opposed = a.is_negative ^ b.is_negative
    cdef int is_negative = a.is_negative ^ (is_opposed & swap)
    if exponent == NOT_FINITE:
        return widen(_stand_in(a) + _stand_in(b))
    if gap > 65:
        return _made(large, exponent, is_negative)

    # Line both up in 128 bits, with one to spare for a carry. Bits that fall off leave a 1.
    cdef uint64_t high = 0, low
    if gap < 63:
        high, low = lesser >> (gap + 1), lesser << (63 - gap)
    else:
        low = lesser >> (gap - 63)
        low |= low << (gap - 63) != lesser
    cdef uint64_t flip = <uint64_t> -<int64_t> is_opposed
    high = (high ^ flip) + (is_opposed & (low == 0))
    low = (low ^ flip) - flip + (large << 63)
    high += (large >> 1) + (low < large << 63)
    return _normalised(high, low, exponent + 1, is_negative)


cdef inline Extended accumulate(Extended total, Extended term) noexcept:
    # `add`, but quicker in the usual case that the term leaves the total's exponent as it is.
    cdef int gap = total.exponent - term.exponent
    if not 0 < gap < 64:
        return add(total, term)
    cdef int is_opposed = total.is_negative ^ term.is_negative
    cdef uint64_t flip = <uint64_t> -<int64_t> is_opposed
    cdef uint64_t low = ((term.mantissa << (64 - gap)) ^ flip) - flip
    cdef uint64_t high = total.mantissa + ((term.mantissa >> gap) ^ flip) + (is_opposed & (low == 0))
    cdef uint64_t rounded = high + ((low | (high & 1)) > TOP_BIT)
    if high & rounded < TOP_BIT:
        return add(total, term)
    return _made(rounded, total.exponent, total.is_negative)


cdef inline Extended subtract(Extended a, Extended b) noexcept:
    return add(a, _made(b.mantissa, b.exponent, b.is_negative ^ 1))


cdef inline Extended multiply(Extended a, Extended b) noexcept:
    if a.exponent == NOT_FINITE or b.exponent == NOT_FINITE:
        return widen(_stand_in(a) * _stand_in(b))
    cdef uint64_t high = _high_product(a.mantissa, b.mantissa), low = a.mantissa * b.mantissa
    return _normalised(high, low, a.exponent + b.exponent + 64, a.is_negative ^ b.is_negative)


cdef inline Extended divide(Extended a, Extended b) noexcept:
    if a.exponent == NOT_FINITE or b.exponent == NOT_FINITE or b.mantissa == 0:
        return widen(_stand_in(a) * (INFINITY if b.mantissa == 0 else _reciprocal_stand_in(b)))
    # Long division: 64 bits, then two that decide the rounding.
    cdef uint64_t rest = a.mantissa, high = 0, low = 0, carry = 0, bit
    cdef int place
    for place in range(66):
        bit = carry | (rest >= b.mantissa)
        rest -= b.mantissa * bit
        carry, rest = rest >> 63, rest << 1
        if place < 64:
            high = high << 1 | bit
        else:
            low |= bit << (127 - place)
    low |= (rest | carry) != 0
    return _normalised(high, low, a.exponent - b.exponent - 63, a.is_negative ^ b.is_negative)


cdef inline Extended square_root(Extended a) noexcept:
    if a.exponent == NOT_FINITE or a.mantissa == 0 or a.is_negative:
        return widen(sqrt(_stand_in(a)))
    # The square takes 127 or 128 bits, whichever leaves an even exponent.
    cdef int is_odd = a.exponent & 1
    cdef uint64_t high = a.mantissa >> is_odd, low = (a.mantissa << 63) * is_odd
    cdef uint64_t root = 0, bit = TOP_BIT
    while bit:
        if not _product_exceeds(root | bit, root | bit, high, low):
            root |= bit
        bit >>= 1
    # No root is a tie. It rounds up if the square exceeds root * (root + 1).
    high, low = high - (low <= root), low - root - 1
    cdef uint64_t beyond = 0 if _product_exceeds(root, root, high, low) else TOP_BIT + 1
    return _normalised(root, beyond, (a.exponent + is_odd - 64) >> 1, False)


cdef inline double _stand_in(Extended a) noexcept:
    # Beside an infinity or NaN, only the sign of a number matters.
    if a.mantissa == 0:
        return 0
    cdef double size = 1
    if a.exponent == NOT_FINITE:
        size = INFINITY if a.mantissa == TOP_BIT else NAN
    return -size if a.is_negative else size


cdef inline double _reciprocal_stand_in(Extended a) noexcept:
    return 0 if a.exponent == NOT_FINITE and a.mantissa == TOP_BIT else _stand_in(a)


cdef inline uint64_t _high_product(uint64_t a, uint64_t b) noexcept:
    cdef uint64_t middle = (a >> 32) * (b & LOW_HALF) + ((a & LOW_HALF) * (b & LOW_HALF) >> 32)
    cdef uint64_t other = (a & LOW_HALF) * (b >> 32) + (middle & LOW_HALF)
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32)


cdef inline bint _product_exceeds(uint64_t a, uint64_t b, uint64_t high, uint64_t low) noexcept:
    cdef uint64_t top = _high_product(a, b)
    return top > high or (top == high and a * b > low)


cdef inline Extended _normalised(uint64_t high, uint64_t low, int exponent, int is_negative) noexcept:
    # Round (high + low / 2**64) * 2**exponent to 64 bits.
    while high >> 11 == 0:
        if high == 0 and low == 0:
            return _made(0, OF_ZERO, False)
        high, low, exponent = high << 53 | low >> 11, low << 53, exponent - 53
    # A double holds the top 53 bits exactly, and its exponent counts the leading zeros.
    cdef int zeros = 1075 - <int> (_bits_of(<double> <int64_t> (high >> 11)) >> 52)
    high, low = high << zeros | low >> 1 >> (63 - zeros), low << zeros
    high += (low | (high & 1)) > TOP_BIT
    if high == 0:  # the rounding carried out of the top
        return _made(TOP_BIT, exponent - zeros + 1, is_negative)
    return _made(high, exponent - zeros, is_negative)
