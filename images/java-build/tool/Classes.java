package buildgate.tool;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.reflect.AccessFlag;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Gives the compiler the feed's and the image's classes, and keeps in memory those that it makes. */
final class Classes extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private static final StandardJavaFileManager IMAGE = open(List.of());
    private static final Set<String> MAIN_TYPES = Set.of("()V", "([Ljava/lang/String;)V");

    private record Made(String name, String path, ByteArrayOutputStream bytes) {}

    /** The jars of the last build that had any from the feed stay open, since the next is likely to be a round on it. */
    private static List<String> lastTrees = List.of();
    private static StandardJavaFileManager last;

    private final List<Made> made = new ArrayList<>();

    Classes(List<String> trees) {
        super(trees.isEmpty() ? IMAGE : reopen(trees));
    }

    private static StandardJavaFileManager reopen(List<String> trees) {
        if (!trees.equals(lastTrees)) {
            try (var _ = last) {
                last = open(trees);
                lastTrees = trees;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return last;
    }

    private static StandardJavaFileManager open(List<String> trees) {
        var manager = ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null);
        var jars = new ArrayList<Path>();
        try {
            for (String folder : Stream.concat(trees.stream(), Stream.of("/opt/packages")).toList()) {
                try (var listed = Files.list(Path.of(folder))) {
                    jars.addAll(listed.sorted().toList());
                }
            }
            manager.setLocationFromPaths(StandardLocation.CLASS_PATH, jars);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return manager;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        var bytes = new ByteArrayOutputStream();
        made.add(new Made(name, sibling instanceof Source source ? source.path : "", bytes));
        return new SimpleJavaFileObject(URI.create("made:///class"), kind) {
            @Override
            public OutputStream openOutputStream() {
                return bytes;
            }
        };
    }

    @Override
    public boolean contains(Location location, FileObject file) throws IOException {
        return file instanceof Source || super.contains(location, file);
    }

    /** Returns the class files, by their paths below a class path. */
    Map<String, byte[]> files() {
        var files = new LinkedHashMap<String, byte[]>();
        made.forEach(one -> files.put(one.name.replace('.', '/') + ".class", one.bytes.toByteArray()));
        return files;
    }

    /** Says of each class which file declares it, and whether it can be started. */
    List<?> describe() {
        return made.stream().map(one -> {
            var model = ClassFile.of().parse(one.bytes.toByteArray());
            return Map.of(
                "name", one.name,
                "path", one.path,
                "public", model.flags().has(AccessFlag.PUBLIC),
                "main", model.methods().stream().anyMatch(Classes::isMain));
        }).toList();
    }

    private static boolean isMain(MethodModel method) {
        return method.methodName().equalsString("main")
            && MAIN_TYPES.contains(method.methodType().stringValue())
            && !method.flags().has(AccessFlag.PRIVATE);
    }
}
