package buildgate.tool;

import buildgate.tool.JsonReader.Numeral;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns JSON into a parameter's type, and a result into JSON. Both throw an IllegalArgumentException for what does not fit. */
final class Values {
    private Values() {}

    static Object convert(Object given, Type type) throws ReflectiveOperationException {
        Class<?> kind = classOf(type);
        if (kind == Optional.class) {
            return Optional.ofNullable(convert(given, argument(type, 0)));
        }
        Object made = switch (given) {
            case null -> null;
            case Numeral number -> number(number.text(), kind);
            case String text when (kind == char.class || kind == Character.class) && text.length() == 1 -> text.charAt(0);
            case String text when kind == char[].class -> text.toCharArray();
            case String text when kind.isEnum() -> accessible(kind.getDeclaredField(text)).get(null);
            case List<?> items -> kind.isArray() ? array(items, type) : collection(items, type);
            case Map<?, ?> members -> Map.class.isAssignableFrom(kind) || kind == Object.class ? map(members, type) : object(members, kind);
            default -> given;
        };
        Class<?> boxed = kind.isPrimitive() ? Array.get(Array.newInstance(kind, 1), 0).getClass() : kind;
        if (made == null ? kind.isPrimitive() : !boxed.isInstance(made)) {
            throw new IllegalArgumentException("a value is no " + type.getTypeName());
        }
        return made;
    }

    private static Class<?> classOf(Type type) {
        return switch (type) {
            case Class<?> kind -> kind;
            case ParameterizedType generic -> classOf(generic.getRawType());
            case GenericArrayType array -> classOf(array.getGenericComponentType()).arrayType();
            case WildcardType any -> classOf(any.getUpperBounds()[0]);
            default -> Object.class;
        };
    }

    private static Type argument(Type type, int index) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[index] : Object.class;
    }

    private static Object number(String text, Class<?> kind) {
        return switch (kind.getSimpleName()) {
            case "int", "Integer" -> new BigDecimal(text).intValueExact();
            case "long", "Long" -> new BigDecimal(text).longValueExact();
            case "short", "Short" -> new BigDecimal(text).shortValueExact();
            case "byte", "Byte" -> new BigDecimal(text).byteValueExact();
            case "float", "Float" -> Float.valueOf(text);
            case "double", "Double" -> Double.valueOf(text);
            case "BigInteger" -> new BigInteger(text);
            case "BigDecimal" -> new BigDecimal(text);
            default -> {
                int bits = text.matches("-?\\d+") ? new BigInteger(text).bitLength() : -1;
                yield number(text, bits < 0 ? Double.class : bits < 32 ? Integer.class : bits < 64 ? Long.class : BigInteger.class);
            }
        };
    }

    private static Object array(List<?> items, Type type) throws ReflectiveOperationException {
        Type each = type instanceof GenericArrayType generic ? generic.getGenericComponentType() : classOf(type).getComponentType();
        Object array = Array.newInstance(classOf(each), items.size());
        for (int i = 0; i < items.size(); i++) {
            Array.set(array, i, convert(items.get(i), each));
        }
        return array;
    }

    @SuppressWarnings("unchecked")
    private static <T> T instance(Class<?> kind, List<T> usual) throws ReflectiveOperationException {
        for (T made : usual) {
            if (kind.isInstance(made)) {
                return made;
            }
        }
        return (T) accessible(kind.getDeclaredConstructor()).newInstance();
    }

    private static Object collection(List<?> items, Type type) throws ReflectiveOperationException {
        Class<?> kind = classOf(type);
        if (!Collection.class.isAssignableFrom(kind) && !kind.isInstance(items)) {
            return items;
        }
        Collection<Object> made = instance(kind, List.of(new ArrayList<>(), new LinkedHashSet<>(), new LinkedList<>(), new TreeSet<>()));
        for (Object item : items) {
            made.add(convert(item, argument(type, 0)));
        }
        return made;
    }

    private static Object map(Map<?, ?> members, Type type) throws ReflectiveOperationException {
        Map<Object, Object> made = instance(classOf(type), List.of(new LinkedHashMap<>(), new TreeMap<>()));
        boolean byNumber = Number.class.isAssignableFrom(classOf(argument(type, 0)));
        for (var member : members.entrySet()) {
            Object key = byNumber ? new Numeral((String) member.getKey()) : member.getKey();
            made.put(convert(key, argument(type, 0)), convert(member.getValue(), argument(type, 1)));
        }
        return made;
    }

    private static Object object(Map<?, ?> members, Class<?> kind) throws ReflectiveOperationException {
        if (kind.isRecord()) {
            var parts = kind.getRecordComponents();
            Class<?>[] kinds = new Class<?>[parts.length];
            Object[] values = new Object[parts.length];
            for (int i = 0; i < parts.length; i++) {
                kinds[i] = parts[i].getType();
                values[i] = convert(members.get(parts[i].getName()), parts[i].getGenericType());
            }
            Constructor<?> canonical = accessible(kind.getDeclaredConstructor(kinds));
            return canonical.newInstance(values);
        }
        Object made = accessible(kind.getDeclaredConstructor()).newInstance();
        for (var member : members.entrySet()) {
            Field field = accessible(kind.getDeclaredField((String) member.getKey()));
            field.set(made, convert(member.getValue(), field.getGenericType()));
        }
        return made;
    }

    static <T extends java.lang.reflect.AccessibleObject> T accessible(T member) {
        member.setAccessible(true);
        return member;
    }

    static void write(Object value, StringBuilder out) throws ReflectiveOperationException {
        switch (value) {
            case null -> out.append("null");
            case Double _, Float _ when !Double.isFinite(((Number) value).doubleValue()) ->
                out.append("{\"$float\":\"").append(value.toString().replace("Infinity", "inf").replace("NaN", "nan")).append("\"}");
            case Integer _, Long _, Short _, Byte _, Double _, Float _, BigInteger _, BigDecimal _, Boolean _ -> out.append(value);
            case CharSequence _, Character _, Enum<?> _ -> out.append(Json.quote(value.toString()));
            case Optional<?> maybe -> write(maybe.orElse(null), out);
            case Map.Entry<?, ?> pair -> write(Arrays.asList(pair.getKey(), pair.getValue()), out);
            case Map<?, ?> map -> writeAll("{\"$dict\":[", map.entrySet(), "]}", out);
            case Set<?> set -> writeAll("{\"$set\":[", set, "]}", out);
            case Iterable<?> items -> writeAll("[", items, "]", out);
            default -> write(partsOf(value), out);
        }
    }

    private static void writeAll(String open, Iterable<?> items, String close, StringBuilder out) throws ReflectiveOperationException {
        int start = out.append(open).length();
        for (Object item : items) {
            write(item, out.append(out.length() > start ? "," : ""));
        }
        out.append(close);
    }

    /** Returns an array's items, or the fields of an object of a submitted class. */
    private static Object partsOf(Object value) throws ReflectiveOperationException {
        Class<?> kind = value.getClass();
        if (kind.isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(Array.get(value, i));
            }
            return items;
        }
        if (kind.getModule().isNamed() || kind.isHidden()) {
            throw new IllegalArgumentException("of the type " + kind.getSimpleName() + ", which is not plain data");
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Field field : kind.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                fields.put(field.getName(), accessible(field).get(value));
            }
        }
        return fields;
    }
}
