#include "json/tally.h"

#include "base/copy.h"
#include "core/portable.h"

// As wide as the processor's vectors.
#ifdef __x86_64__
enum { LANES = 32 };
#else
enum { LANES = 16 };
#endif
enum { BLOCK_LINES = 255 / (COPY_LINE / LANES) }; // few enough that a byte holds each lane's count

typedef uint8_t lane_bytes __attribute__((vector_size(LANES)));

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

CORE int lanes_sum(const lane_bytes *lanes) {
    uint8_t counts[LANES];
    memcpy(counts, lanes, LANES);
    int sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += counts[i];
    return sum;
}

// The counting is done in the time that the stores take anyway. A comparison gives -1 in each lane that
// matches.
CORE block_counts copy_and_count(char *out, const char *text, size_t lines, bool uncached) {
    lane_bytes commas = {0}, newlines = {0}, opens = {0}, closes = {0}, quotes = {0}, bytes;
    for (; lines > 0; lines--, out += COPY_LINE, text += COPY_LINE) {
        if (uncached)
            copy_line_uncached(out, text);
        else
            memcpy(out, text, COPY_LINE);
        for (size_t at = 0; at < COPY_LINE; at += LANES) {
            memcpy(&bytes, text + at, LANES);
            commas -= (lane_bytes)(bytes == ',');
            newlines -= (lane_bytes)(bytes == '\n');
            opens -= (lane_bytes)(bytes == '[');
            closes -= (lane_bytes)(bytes == ']');
            quotes -= (lane_bytes)(bytes == '"');
        }
    }
    return (block_counts){lanes_sum(&commas), lanes_sum(&newlines), lanes_sum(&opens) - lanes_sum(&closes),
                          lanes_sum(&quotes)};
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
