package buildgate.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit, and writes the report that internal/toolchain/kit describes. Usage: Suite REPORT CLASSES FILTER. Each line
 * of CLASSES has, between tabs, a class, its source, and whether to look for tests in it.
 */
public final class Suite implements TestExecutionListener {
    private static final int MAX_TEXT = 16384;
    private static final int MAX_FRAMES = 50;
    private static final int MAX_CAUSES = 8;

    private final PrintStream report;
    private final Map<String, String> paths = new HashMap<>();
    private final Map<TestIdentifier, Long> began = new ConcurrentHashMap<>();
    private TestPlan plan;
    private volatile boolean failed;

    private Suite(PrintStream report) {
        this.report = report;
    }

    /** Exits with 1 if a test failed. */
    public static void main(String[] arguments) throws IOException {
        var suite = new Suite(new PrintStream(Files.newOutputStream(Path.of(arguments[0])), true, UTF_8));
        var request = LauncherDiscoveryRequestBuilder.request();
        for (String line : Files.readAllLines(Path.of(arguments[1]))) {
            String[] fields = line.split("\t");
            suite.paths.put(fields[0], fields[1]);
            if (Boolean.parseBoolean(fields[2])) {
                request.selectors(DiscoverySelectors.selectClass(fields[0]));
            }
        }
        var wanted = Pattern.compile(arguments[2]).asPredicate();
        PostDiscoveryFilter filter = test -> FilterResult.includedIf(
            !(test.getSource().orElse(null) instanceof MethodSource method) || wanted.test(method.getClassName() + "#" + method.getMethodName()));
        LauncherFactory.create().execute(request.filters(filter).build(), suite);
        suite.report.println(Json.of(Map.of("end", true)));
        System.exit(suite.failed ? 1 : 0); // a thread that a test left must not keep it waiting
    }

    @Override
    public void testPlanExecutionStarted(TestPlan found) {
        plan = found;
        plan.getRoots().forEach(root -> writeBelow(root, Map.of("outcome", "not_run")));
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skip(test, Map.of("outcome", "skipped", "message", String.valueOf(reason)));
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        began.put(test, System.nanoTime());
        if (test.isTest()) {
            write(test, Map.of());
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        var event = new HashMap<String, Object>(Map.of("duration_ms", (System.nanoTime() - began.remove(test)) / 1_000_000));
        result.getThrowable().ifPresent(thrown -> explain(event, thrown));
        switch (result.getStatus()) {
            case SUCCESSFUL -> {
                event.put("outcome", "passed");
                if (test.isTest()) {
                    write(test, event);
                }
            }
            case ABORTED -> {
                event.put("outcome", "skipped");
                skip(test, event);
            }
            case FAILED -> {
                failed = true;
                event.put("outcome", "failed");
                write(test, event);
            }
        }
    }

    /** A class or a method whose tests are not known yet stands for them. */
    private void skip(TestIdentifier test, Map<String, Object> event) {
        if (test.isTest() || plan.getDescendants(test).stream().noneMatch(TestIdentifier::isTest)) {
            write(test, event);
        }
        writeBelow(test, event);
    }

    private void writeBelow(TestIdentifier container, Map<String, Object> event) {
        for (var child : plan.getChildren(container)) {
            if (child.isTest()) {
                write(child, event);
            }
            writeBelow(child, event);
        }
    }

    private void explain(Map<String, Object> event, Throwable thrown) {
        boolean speaksForItself = thrown instanceof AssertionError && thrown.getMessage() != null;
        event.put("message", Json.clip(speaksForItself ? thrown.getMessage() : thrown.toString(), MAX_TEXT));
        // A cause's frames come last, so that the test is placed where its own exception was thrown.
        List<Map<String, Object>> trace = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES)
            .flatMap(cause -> Stream.of(cause.getStackTrace()))
            .filter(frame -> paths.containsKey(frame.getClassName()))
            .map(frame -> Map.<String, Object>of("path", paths.get(frame.getClassName()), "line", frame.getLineNumber(), "message", "in " + frame.getMethodName()))
            .distinct().limit(MAX_FRAMES).toList();
        if (!trace.isEmpty()) {
            event.putAll(Map.of("path", trace.getFirst().get("path"), "line", trace.getFirst().get("line"), "trace", trace));
        }
    }

    private void write(TestIdentifier test, Map<String, Object> more) {
        TestSource source = test.getSource().orElse(null);
        String owner = source instanceof MethodSource method ? method.getClassName() : source instanceof ClassSource type ? type.getClassName() : "";
        String file = paths.getOrDefault(owner, "");
        // The method's name, with the numbers of a repetition or a row: add[2].
        String name = test.getLegacyReportingName().replaceFirst("\\(.*\\)", "");
        var event = new LinkedHashMap<String, Object>(Map.of("id", test.getUniqueId(), "name", name, "file", file));
        if (!"passed".equals(more.get("outcome"))) {
            event.put("path", file);
        }
        event.putAll(more);
        report.println(Json.of(event));
    }
}
