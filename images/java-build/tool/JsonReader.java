package buildgate.tool;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the JSON that the worker writes, which is valid and has no blanks. */
final class JsonReader {
    /** A number keeps its text until its type is known. */
    record Numeral(String text) {}

    private final String text;
    private int at;

    JsonReader(String text) {
        this.text = text;
    }

    Object next() {
        int start = at;
        return switch (text.charAt(at++)) {
            case '"' -> string();
            case '[' -> items(']');
            case '{' -> {
                Map<Object, Object> members = new LinkedHashMap<>();
                for (var parts = items('}').iterator(); parts.hasNext();) {
                    members.put(parts.next(), parts.next());
                }
                yield members;
            }
            default -> {
                while (",]}".indexOf(text.charAt(at)) < 0) {
                    at++;
                }
                String word = text.substring(start, at);
                yield switch (word) {
                    case "null" -> null;
                    case "true", "false" -> Boolean.valueOf(word);
                    default -> new Numeral(word);
                };
            }
        };
    }

    private List<Object> items(char end) {
        List<Object> items = new ArrayList<>();
        while (text.charAt(at) != end) {
            at += items.isEmpty() ? 0 : 1;
            items.add(next());
        }
        at++;
        return items;
    }

    private String string() {
        var read = new StringBuilder();
        for (char unit; (unit = text.charAt(at++)) != '"';) {
            read.append(unit == '\\' ? escaped(text.charAt(at++)) : unit);
        }
        return read.toString();
    }

    private char escaped(char letter) {
        if (letter == 'u') {
            at += 4;
            return (char) Integer.parseInt(text, at - 4, at, 16);
        }
        int control = "bfnrt".indexOf(letter);
        return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
    }
}
