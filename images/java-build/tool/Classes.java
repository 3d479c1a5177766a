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
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Gives the compiler the image's classes, and keeps in memory those that it makes. */
final class Classes extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private static final StandardJavaFileManager IMAGE = openImage();
    private static final Set<String> MAIN_TYPES = Set.of("()V", "([Ljava/lang/String;)V");

    private record Made(String name, String path, ByteArrayOutputStream bytes) {}

    private final List<Made> made = new ArrayList<>();

    Classes() {
        super(IMAGE);
    }

    private static StandardJavaFileManager openImage() {
        var manager = ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null);
        try (var jars = Files.list(Path.of("/opt/packages"))) {
            manager.setLocationFromPaths(StandardLocation.CLASS_PATH, jars.sorted().toList());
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
