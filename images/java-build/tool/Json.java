package buildgate.tool;

import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes JSON, for which the JDK has nothing. */
final class Json {
    private Json() {}

    /** Takes maps, collections, numbers and flags, and anything else as a string. */
    static String of(Object value) {
        return switch (value) {
            case Map<?, ?> map -> map.entrySet().stream()
                .map(entry -> of(entry.getKey()) + ":" + of(entry.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
            case Collection<?> list -> list.stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
            case Number _, Boolean _ -> value.toString();
            default -> quote(value.toString());
        };
    }

    static String clip(String text, int most) {
        return text.substring(0, Math.min(text.length(), most));
    }

    static String quote(String text) {
        var quoted = new StringBuilder("\"");
        for (char unit : text.toCharArray()) {
            if (unit < ' ' || unit == '"' || unit == '\\' || Character.isSurrogate(unit)) {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
            } else {
                quoted.append(unit);
            }
        }
        return quoted.append('"').toString();
    }
}
