package buildgate.tool;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** One build. */
final class Compilation {
    private static final int MAX_MESSAGE = 2000;
    private static final List<String> OPTIONS =
        List.of("-proc:none", "-g", "-Xlint:unchecked,deprecation", "-Xmaxerrs", "1000", "-Xmaxwarns", "1000");
    /** The errors of the stages that a class reaches only once its names and types are right. */
    private static final Pattern LATE = Pattern.compile(
        "missing\\.ret\\.stmt|unreachable\\.stmt|unreported\\.exception|\\.var\\.might\\.|not\\.exhaustive|except\\.never|effectively|limit\\.");
    private static final Pattern USES_JUNIT = Pattern.compile("org\\.junit|junit\\.framework");

    private final List<Source> sources = new ArrayList<>();
    private final List<CompilationUnitTree> units = new ArrayList<>();
    private final List<Map<String, Object>> findings = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    /** These are only parsed. */
    private final List<Source> modules = new ArrayList<>();
    private final List<String> options = new ArrayList<>(OPTIONS);
    private final Classes classes;

    Compilation(Map<String, byte[]> files, List<String> trees, List<String> flags) {
        classes = new Classes(trees);
        options.addAll(flags);
        files.forEach((path, content) -> (("/" + path).endsWith("/module-info.java") ? modules : sources).add(new Source(path, content)));
        var alone = sources.size() == 1 ? sources : sources.stream().filter(source -> !USES_JUNIT.matcher(source.text).find()).toList();
        alone.forEach(source -> source.takesAnyName = alone.size() == 1);
    }

    /** Returns the answer. */
    Map<String, Object> run() throws IOException {
        var printed = new StringWriter();
        var task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(printed, classes, this::note, options, null, sources);
        for (Source source : sources) {
            if (source.malformedAt >= 0) {
                add(true, "compiler.err.unmappable.char", "unmappable character for encoding UTF-8", source, source.malformedAt);
            }
        }
        if (errors.isEmpty() && !modules.isEmpty()) {
            ((JavacTask) ToolProvider.getSystemJavaCompiler().getTask(printed, classes, this::note, OPTIONS, null, modules)).parse().forEach(units::add);
        }
        if (errors.isEmpty() && !sources.isEmpty()) {
            task.parse().forEach(units::add);
        }
        String reached = "syntax";
        if (errors.isEmpty() && !sources.isEmpty()) {
            task.generate();
            reached = errors.stream().allMatch(LATE.asPredicate()) ? "bodies" : "declarations";
        }
        if (errors.isEmpty() && !printed.toString().isEmpty()) {
            System.err.print(printed); // the compiler has crashed, and this is its account
            System.exit(1);
        }
        var compiled = units.stream().map(unit -> unit.getSourceFile().toUri().getPath().substring(1)).toList();
        return Map.of("diagnostics", findings, "reached", reached, "compiled", compiled, "more", errors.isEmpty() ? classes.describe() : List.of());
    }

    Map<String, byte[]> made() {
        return errors.isEmpty() ? classes.files() : Map.of();
    }

    private void note(Diagnostic<? extends JavaFileObject> said) {
        if (said.getKind() == Diagnostic.Kind.NOTE) {
            return;
        }
        Source source = said.getSource() instanceof Source submitted ? submitted : null;
        String message = said.getMessage(Locale.ROOT);
        var finding = add(said.getKind() == Diagnostic.Kind.ERROR, said.getCode(), message, source, said.getPosition());
        if (source != null && said.getEndPosition() > said.getPosition()) {
            source.place(finding, "end_", said.getEndPosition());
        }
        if (said.getCode().equals("compiler.err.doesnt.exist") && isImportedFromOutside(message.split(" ")[1])) {
            finding.put("missing_package", message.split(" ")[1]);
        }
    }

    private Map<String, Object> add(boolean isError, String code, String message, Source source, long offset) {
        var finding = new HashMap<String, Object>(
            Map.of("severity", isError ? "error" : "warning", "code", code, "message", Json.clip(message, MAX_MESSAGE)));
        if (source != null) {
            finding.put("path", source.path);
            if (offset >= 0) {
                source.place(finding, "", offset);
            }
        }
        if (isError) {
            errors.add(code);
        }
        findings.add(finding);
        return finding;
    }

    /** Reports a package that a file imports, and that can be neither the platform's nor the submission's own. */
    private boolean isImportedFromOutside(String name) {
        Set<String> own = new HashSet<>();
        boolean imported = false;
        for (var unit : units) {
            if (unit.getPackageName() != null) {
                own.add(publisherOf(unit.getPackageName().toString()));
            }
            for (ImportTree line : unit.getImports()) {
                imported |= line.getQualifiedIdentifier().toString().startsWith(name + ".");
            }
        }
        return imported && name.contains(".") && !name.startsWith("java.") && !own.contains(publisherOf(name));
    }

    /** Returns the start that all of one project's packages share: com.example, or shop. */
    private static String publisherOf(String name) {
        return name.replaceFirst("^((?:[a-z]{2,3}\\.)?[^.]*).*", "$1");
    }
}
