package buildgate.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Calls a submitted method for each line on descriptor 3, and answers on descriptor 4, as internal/run/check describes. */
public final class Call {
    private Call() {}

    /** The arguments are the method's name, and the classes that may have it, with commas between. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        List<Method> overloads = find(arguments[0], arguments[1]);
        try (var calls = new BufferedReader(new FileReader("/dev/fd/3", UTF_8)); var answers = new FileOutputStream("/dev/fd/4")) {
            for (String line; (line = calls.readLine()) != null;) {
                answers.write(answer(overloads, (List<?>) new JsonReader(line).next()).concat("\n").getBytes(UTF_8));
            }
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }

    private static List<Method> find(String name, String classes) throws ClassNotFoundException {
        List<Method> found = new ArrayList<>();
        for (String className : classes.isEmpty() ? new String[0] : classes.split(",")) {
            for (Class<?> kind = Class.forName(className, false, Call.class.getClassLoader()); kind != null && !kind.getModule().isNamed() && found.isEmpty(); kind = kind.getSuperclass()) {
                for (Method method : kind.getDeclaredMethods()) {
                    if (method.getName().equals(name) && !method.isSynthetic()) {
                        found.add(Values.accessible(method));
                    }
                }
            }
        }
        if (found.size() > 1) { // a public one is tried first, and then the one with the narrowest types
            found.sort(Comparator.comparing((Method method) -> !Modifier.isPublic(method.getModifiers())).thenComparing(Call::width).thenComparing(Method::toString));
        }
        return found;
    }

    private static int width(Method method) {
        String types = List.of(method.getGenericParameterTypes()).toString().toLowerCase(Locale.ROOT);
        List<String> widening = List.of("long", "biginteger", "double", "float", "bigdecimal", "object");
        return widening.stream().mapToInt(name -> (types.split(name, -1).length - 1) * (widening.indexOf(name) + 1)).sum();
    }

    private static String answer(List<Method> overloads, List<?> given) {
        String why = null;
        for (Method method : overloads) {
            Object[] converted = new Object[given.size()];
            try {
                if (method.getParameterCount() != given.size()) {
                    why = why != null ? why : "the method takes " + method.getParameterCount() + ", and was given " + given.size();
                    continue;
                }
                for (int i = 0; i < converted.length; i++) {
                    converted[i] = Values.convert(given.get(i), method.getGenericParameterTypes()[i]);
                }
            } catch (ReflectiveOperationException | RuntimeException misfit) {
                why = misfit.getMessage() + ", for the parameters " + List.of(method.getGenericParameterTypes());
                continue;
            }
            return invoke(method, converted);
        }
        return why == null ? "{\"missing\":true}" : unfit("the arguments do not fit: " + why);
    }

    private static String invoke(Method method, Object[] arguments) {
        Object result;
        try {
            boolean isStatic = Modifier.isStatic(method.getModifiers());
            result = method.invoke(isStatic ? null : Values.accessible(method.getDeclaringClass().getDeclaredConstructor()).newInstance(), arguments);
        } catch (InvocationTargetException | ExceptionInInitializerError wrapped) {
            Throwable thrown = wrapped.getCause();
            System.err.print("Exception in thread \"main\" ");
            thrown.printStackTrace();
            String message = thrown.getMessage() == null ? "" : Json.clip(thrown.getMessage(), 2000);
            return Json.of(Map.of("raised", List.of(thrown.getClass().getSimpleName()), "message", message));
        } catch (ReflectiveOperationException lacking) {
            return unfit("its class has no constructor without parameters");
        }
        try {
            var out = new StringBuilder("{\"value\":");
            Values.write(result, out);
            return out.append('}').toString();
        } catch (ReflectiveOperationException | IllegalArgumentException | StackOverflowError notPlain) {
            return unfit("it returned a value " + (notPlain instanceof IllegalArgumentException ? notPlain.getMessage() : "that contains itself"));
        }
    }

    private static String unfit(String why) {
        return Json.of(Map.of("unfit", why));
    }
}
