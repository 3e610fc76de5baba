#include "json/tally.h"

#include "base/copy.h"
#include "core/portable.h"

enum { LANES = COPY_LINE / 2, BLOCK_LINES = 127 }; // few enough that a byte holds each lane's count

typedef struct {
    uint8_t commas[LANES], newlines[LANES], opens[LANES], closes[LANES], quotes[LANES];
} lane_counts;

typedef struct {
    int commas, newlines, deeper, quotes;
} block_counts;

static size_t take_bytes(tally *counted, char *out, const char *text, size_t length) {
    tally own = *counted;
    size_t at = 0;
    for (; at < length && own.depth > 0; at++) {
        char c = text[at];
        own.commas += c == ',';
        own.newlines += c == '\n';
        if (own.in_string) {
            own.in_string = own.escaped || c != '"';
            own.escaped = !own.escaped && c == '\\';
        } else {
            own.in_string = c == '"';
            own.depth += (c == '[') - (c == ']');
        }
    }
    *counted = own;
    memcpy(out, text, at);
    return at;
}

// A plain loop over fixed lanes, which the compiler turns into vector code.
CORE void count_lanes(lane_counts *restrict lanes, const char *restrict text) {
#pragma GCC unroll 1
    for (int i = 0; i < LANES; i++) {
        lanes->commas[i] = (uint8_t)(lanes->commas[i] + (text[i] == ','));
        lanes->newlines[i] = (uint8_t)(lanes->newlines[i] + (text[i] == '\n'));
        lanes->opens[i] = (uint8_t)(lanes->opens[i] + (text[i] == '['));
        lanes->closes[i] = (uint8_t)(lanes->closes[i] + (text[i] == ']'));
        lanes->quotes[i] = (uint8_t)(lanes->quotes[i] + (text[i] == '"'));
    }
}

// The counting is done in the time that the stores take anyway.
CORE block_counts copy_and_count(char *restrict out, const char *restrict text, size_t lines, bool uncached) {
    lane_counts lanes = {0};
    for (; lines > 0; lines--, out += COPY_LINE, text += COPY_LINE) {
        if (uncached)
            copy_line_uncached(out, text);
        else
            memcpy(out, text, COPY_LINE);
        count_lanes(&lanes, text);
        count_lanes(&lanes, text + LANES);
    }
    block_counts counts = {0};
    for (int i = 0; i < LANES; i++) {
        counts.commas += lanes.commas[i];
        counts.newlines += lanes.newlines[i];
        counts.deeper += lanes.opens[i] - lanes.closes[i];
        counts.quotes += lanes.quotes[i];
    }
    return counts;
}

CORE bool has_bracket_or_backslash(const char *text, size_t length) {
    uint8_t found = 0;
    for (size_t i = 0; i < length; i++)
        found |= (uint8_t)(text[i] - '[') <= ']' - '[';
    return found;
}

// Takes whole lines at once if the counts alone show that valid JSON cannot end the array in them. After an end
// the depth could only rise again behind a key, and a key has quotes.
CORE bool take_lines(tally *counted, char *out, const char *text, size_t lines, bool uncached) {
    block_counts counts =
        uncached ? copy_and_count(out, text, lines, true) : copy_and_count(out, text, lines, false);
    if (counted->depth + counts.deeper <= 0 || counted->escaped)
        return false;
    if ((counts.quotes || counted->in_string) && has_bracket_or_backslash(text, lines * COPY_LINE))
        return false;
    counted->commas += (uint64_t)counts.commas;
    counted->newlines += (uint64_t)counts.newlines;
    counted->depth += counts.deeper;
    counted->in_string ^= counts.quotes & 1;
    return true;
}

CORE_CLONED size_t tally_copy(tally *counted, char *out, const char *text, size_t length, bool uncached) {
    size_t at = take_bytes(counted, out, text, MIN(copy_until_line(out), length));
    while (at < length && counted->depth > 0) {
        // The last line goes alone: it usually holds the end, and would spoil the count of all before it.
        size_t lines = MIN((length - at - MIN(length - at, COPY_LINE)) / COPY_LINE, BLOCK_LINES);
        if (lines > 0 && take_lines(counted, out + at, text + at, lines, uncached))
            at += lines * COPY_LINE;
        else
            at += take_bytes(counted, out + at, text + at, lines ? lines * COPY_LINE : length - at);
    }
    if (uncached)
        copy_fence();
    return at;
}
