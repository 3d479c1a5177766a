// Turns JSON into a function's arguments, and its result into JSON. It knows the standard library's types by their members
// and includes none of them, so that it adds no name which could clash with one of the submission's.
#pragma GCC system_header
#include <type_traits>
#include <utility>

namespace gate_harness {

using Code = int;
using Size = decltype(sizeof 0);

// An object's items are its names and values in turn. A number, and true, false and null, keep their text.
struct Json {
    enum Kind { Word, Text, List, Object } kind;
    const char* text;
    Size size;  // of the text, or the number of items
    const Json* items;
};

// call.cpp has these. Each that reads ends the call if the value does not fit.
const Json& expect(const Json& given, Json::Kind kind);
const Json& expect(const Json& given, Json::Kind kind, Size size);
bool is_null(const Json& given);
bool read_bool(const Json& given);
__int128 read_integer(const Json& given, __int128 least, __int128 most);
long double read_float(const Json& given);
void put(const char* json);
void put_text(const char* text, Size size);
void put_integer(__int128 number);
void put_float(float number);
void put_float(double number);
Code serve_calls(void (*call)(const Json& arguments, void* function), void* function, bool catches);
void refuse_count(Size parameters, Size given);

template <class T, template <class> class Member, class = void> constexpr bool has = false;
template <class T, template <class> class Member> constexpr bool has<T, Member, std::void_t<Member<T>>> = true;
template <class T> using Characters = typename T::traits_type;
template <class T> using Maybe = decltype(std::declval<T>().has_value());
template <class T> using Mapped = typename T::mapped_type;
template <class T> using Key = typename T::key_type;
template <class T> using Parts = decltype(std::tuple_size<T>::value);
template <class T> using Items = decltype(std::declval<T>().begin());
template <class T> constexpr bool is_c_string = std::is_same_v<T, const char*> || std::is_same_v<T, char*>;

template <class T> T read(const Json& given);

template <class T, Size... I> T read_parts(const Json& given, std::index_sequence<I...>) {
    return T{read<std::remove_cv_t<std::tuple_element_t<I, T>>>(given.items[I])...};
}

template <class T> T read(const Json& given) {
    if constexpr (std::is_same_v<T, bool>) {
        return read_bool(given);
    } else if constexpr (std::is_same_v<T, char>) {
        return expect(given, Json::Text, 1).text[0];
    } else if constexpr (std::is_integral_v<T>) {
        constexpr int bits = (sizeof(T) < 16 ? 8 * sizeof(T) : 127) - std::is_signed_v<T>;
        constexpr __int128 most = (__int128(1) << (bits - 1)) - 1 + (__int128(1) << (bits - 1));
        return read_integer(given, std::is_signed_v<T> ? -most - 1 : 0, most);
    } else if constexpr (std::is_floating_point_v<T>) {
        return read_float(given);
    } else if constexpr (is_c_string<T>) {
        return const_cast<T>(expect(given, Json::Text).text);
    } else if constexpr (has<T, Characters>) {
        return T(expect(given, Json::Text).text, given.size);
    } else if constexpr (has<T, Maybe>) {
        return is_null(given) ? T() : T(read<typename T::value_type>(given));
    } else if constexpr (has<T, Parts>) {
        constexpr Size size = std::tuple_size<T>::value;
        return read_parts<T>(expect(given, Json::List, size), std::make_index_sequence<size>());
    } else if constexpr (has<T, Mapped>) {
        T made;
        for (Size i = 0; i < expect(given, Json::Object).size; i += 2) {
            Json name = given.items[i];
            if (std::is_arithmetic_v<Key<T>> && !std::is_same_v<Key<T>, char>) name.kind = Json::Word;
            made.emplace(read<Key<T>>(name), read<Mapped<T>>(given.items[i + 1]));
        }
        return made;
    } else {
        static_assert(has<T, Items>, "a parameter is not a number, a string, or a standard container, pair, tuple or optional of those");
        T made;
        for (Size i = 0; i < expect(given, Json::List).size; i++) made.insert(made.end(), read<typename T::value_type>(given.items[i]));
        return made;
    }
}

template <class T> void write(const T& value);

template <class T, Size... I> void write_parts(const T& value, std::index_sequence<I...>) {
    using std::get;
    ((put(I > 0 ? "," : ""), gate_harness::write(get<I>(value))), ...);
}

template <class T> void write(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        put(value ? "true" : "false");
    } else if constexpr (std::is_same_v<T, char>) {
        put_text(&value, 1);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        put_integer(static_cast<__int128>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
        put_float(static_cast<std::conditional_t<std::is_same_v<T, float>, float, double>>(value));
    } else if constexpr (is_c_string<T>) {
        value ? put_text(value, __builtin_strlen(value)) : put("null");
    } else if constexpr (has<T, Characters>) {
        put_text(value.data(), value.size());
    } else if constexpr (has<T, Maybe>) {
        value.has_value() ? gate_harness::write(*value) : put("null");
    } else if constexpr (has<T, Parts> && !has<T, Items>) {
        put("{\"$tuple\":[");
        write_parts(value, std::make_index_sequence<std::tuple_size<T>::value>());
        put("]}");
    } else {
        static_assert(has<T, Items>, "its result is not a number, a string, or a standard container, pair, tuple or optional of those");
        put(has<T, Mapped> ? "{\"$dict\":[" : has<T, Key> ? "{\"$set\":[" : "[");
        const char* before = "";
        for (const typename T::value_type& item : value) {
            put(std::exchange(before, ","));
            if constexpr (has<T, Mapped>) {
                put("["), write_parts(item, std::make_index_sequence<2>()), put("]");
            } else {
                gate_harness::write(item);
            }
        }
        put(has<T, Key> ? "]}" : "]");
    }
}

// An argument lives here during the call, so that a parameter can be a reference.
template <class T> struct Held {
    std::decay_t<T> value;
    T&& pass() { return static_cast<T&&>(value); }
};

template <class... A> struct Types {};

// It reads one argument for each of the types that are left. If the arguments end first, the rest may have defaults.
template <class F, class... Taken, class... Left> void call_with(F& function, const Json& given, Types<Left...> left, Taken&&... taken);

template <class F, class Next, class... Left, class... Taken> void take_next(F& function, const Json& given, Types<Next, Left...>, Taken&&... taken) {
    Held<Next> next{read<std::decay_t<Next>>(given.items[sizeof...(Taken)])};
    gate_harness::call_with(function, given, Types<Left...>(), static_cast<Taken&&>(taken)..., next.pass());
}

template <class F, class... Taken, class... Left> void call_with(F& function, const Json& given, [[maybe_unused]] Types<Left...> left, Taken&&... taken) {
    if constexpr (sizeof...(Left) > 0) {
        if (given.size > sizeof...(Taken)) return gate_harness::take_next(function, given, left, static_cast<Taken&&>(taken)...);
    }
    if constexpr (std::is_invocable_v<F&, Taken&&...>) {
        if (given.size == sizeof...(Taken)) {
            if constexpr (std::is_void_v<std::invoke_result_t<F&, Taken&&...>>) {
                return function(static_cast<Taken&&>(taken)...), put("null");
            } else {
                return gate_harness::write(function(static_cast<Taken&&>(taken)...));
            }
        }
    }
    refuse_count(sizeof...(Taken) + sizeof...(Left), given.size);
}

// With an argument on its command line the harness serves a script, and catches exceptions. Otherwise one ends the
// program, which then prints its stack.
template <class... A, class F> Code serve_with(F function, Code words) {
    auto call = [](const Json& given, void* held) { gate_harness::call_with(*static_cast<F*>(held), given, Types<A...>()); };
    return serve_calls(call, &function, words > 1);
}

// The object is on the heap, since solutions keep large arrays as members.
template <class C> struct Instance {
    C* object = new C();
    ~Instance() { delete object; }
};

template <class C, class... A, class M> Code serve_method(M method, Code words) {
    return serve_with<A...>([method](auto&&... given) -> std::decay_t<std::invoke_result_t<const M&, C&, decltype(given)...>> {
        return method(*Instance<C>().object, static_cast<decltype(given)>(given)...);
    }, words);
}

// The pointer gives the types. One of the two callers makes the call.
template <class R, class... A, class F, class M> Code serve(R (*)(A...), F function, M, Code words) { return serve_with<A...>(function, words); }
template <class R, class C, class... A, class F, class M> Code serve(R (C::*)(A...), F, M method, Code words) { return serve_method<C, A...>(method, words); }
template <class R, class C, class... A, class F, class M> Code serve(R (C::*)(A...) const, F, M method, Code words) {
    return serve_method<C, A...>(method, words);
}

}  // namespace gate_harness
