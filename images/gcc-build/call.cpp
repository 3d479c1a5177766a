// Calls a submitted function for each line on descriptor 3, and answers on descriptor 4, as internal/run/check describes.
#include <cxxabi.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <string>
#include <vector>

#include "call.hpp"

namespace gate_harness {
namespace {

struct Unfit {
    std::string why;
};

std::string out;

// Reads JSON that is valid and has no blanks. Each text stays in the line, where it is unescaped and ended in place.
class Parser {
public:
    explicit Parser(char* line) : at(line) {}

    Json next() {
        char* start = at;
        if (*at == '"') return text();
        if (*at != '[' && *at != '{') {
            at += std::strcspn(at, ",]}");
            return {Json::Word, start, Size(at - start), nullptr};
        }
        std::vector<Json>& items = lists.emplace_back();
        for (at++; *at != ']' && *at != '}';) {
            at += !items.empty();
            items.push_back(next());
        }
        at++;
        return {*start == '[' ? Json::List : Json::Object, "", items.size(), items.data()};
    }

private:
    Json text() {
        char *start = ++at, *end = start;
        while (*at != '"') *end++ = *at == '\\' ? escaped() : *at++;
        *end = '\0';
        at++;
        return {Json::Text, start, Size(end - start), nullptr};
    }

    // The worker writes \u only for control characters.
    char escaped() {
        static const char letters[] = "bfnrt";
        char letter = at[1];
        at += 2;
        if (letter == 'u') return char(std::stoi(std::string(std::exchange(at, at + 4), 4), nullptr, 16));
        const char* control = std::strchr(letters, letter);
        return control ? "\b\f\n\r\t"[control - letters] : letter;
    }

    char* at;
    std::deque<std::vector<Json>> lists;
};

std::string word(const Json& given) { return {expect(given, Json::Word).text, given.size}; }

void put_string(const std::string& text) { put_text(text.data(), text.size()); }

void put_raised(const char* message) {
    char* name = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), nullptr, nullptr, nullptr);
    out = "{\"raised\":[";
    put_string(name ? name : "exception");
    std::free(name);
    put("],\"message\":");
    put_string(message);
}

template <class T> void put_any_float(T number) {
    char digits[40];
    std::string text(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
    if (!std::isfinite(number)) {
        out += "{\"$float\":\"" + (std::isnan(number) ? "nan" : text) + "\"}";
    } else {
        out += text.find_first_of(".e") == text.npos ? text + ".0" : text;
    }
}

void call_catching(void (*call)(const Json&, void*), void* function, const Json& given) {
    try {
        call(given, function);
    } catch (const Unfit&) {
        throw;
    } catch (const std::exception& thrown) {
        put_raised(thrown.what());
    } catch (...) {
        put_raised("");
    }
}

}  // namespace

const Json& expect(const Json& given, Json::Kind kind) {
    static const char* const names[] = {"a number or a boolean", "a string", "a list", "an object"};
    if (given.kind != kind) throw Unfit{std::string("the function takes ") + names[kind] + " where it was given " + names[given.kind]};
    return given;
}

const Json& expect(const Json& given, Json::Kind kind, Size size) {
    if (expect(given, kind).size != size) throw Unfit{"one has the length " + std::to_string(given.size) + ", not " + std::to_string(size)};
    return given;
}

bool is_null(const Json& given) { return given.kind == Json::Word && word(given) == "null"; }

bool read_bool(const Json& given) {
    if (word(given) != "true" && word(given) != "false") throw Unfit{word(given) + " is no bool"};
    return word(given) == "true";
}

__int128 read_integer(const Json& given, __int128 least, __int128 most) {
    __int128 number = 0;
    const char* end = expect(given, Json::Word).text + given.size;
    auto [rest, error] = std::from_chars(given.text, end, number);
    bool whole = rest == end || std::string(rest, end) == ".0";
    if (error != std::errc() || !whole || number < least || number > most) throw Unfit{word(given) + " does not fit the parameter's integer type"};
    return number;
}

long double read_float(const Json& given) {
    char* rest = nullptr;
    double number = std::strtod(expect(given, Json::Word).text, &rest);
    if (rest == given.text) throw Unfit{word(given) + " is no number"};
    return number;
}

void put(const char* json) { out += json; }

void put_text(const char* text, Size size) {
    out += '"';
    for (unsigned char c : std::string_view(text, size)) {
        if (c < ' ' || c == '"' || c == '\\') {
            out += {'\\', 'u', '0', '0', "0123456789abcdef"[c >> 4], "0123456789abcdef"[c & 15]};
        } else {
            out += char(c);
        }
    }
    out += '"';
}

void put_integer(__int128 number) {
    char digits[48];
    out.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

void put_float(float number) { put_any_float(number); }
void put_float(double number) { put_any_float(number); }

void refuse_count(Size parameters, Size given) {
    throw Unfit{"the function takes " + std::to_string(parameters) + ", and was given " + std::to_string(given)};
}

Code serve_calls(void (*call)(const Json&, void*), void* function, bool catches) {
    std::FILE *calls = fdopen(3, "r"), *answers = fdopen(4, "w");
    char* line = nullptr;
    for (Size room = 0; getdelim(&line, &room, '\n', calls) > 0;) {
        Parser parser(line);
        Json given = parser.next();
        out = "{\"value\":";
        try {
            catches ? call_catching(call, function, given) : call(given, function);
        } catch (const Unfit& unfit) {
            out = "{\"unfit\":";
            put_string("the arguments do not fit: " + unfit.why);
        }
        out += "}\n";
        std::fwrite(out.data(), 1, out.size(), answers);
        std::fflush(answers);
    }
    std::free(line);
    return 0;
}

}  // namespace gate_harness
