package buildgate.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The resident compiler. internal/toolchain/kit describes its frames, which it has on standard input and output. It is
 * given only sources, and runs nothing of them.
 */
public final class Server {
    private static final int OWN_FAULT = 70;

    private Server() {}

    /** With an argument, it only compiles a sample, so that the image can keep the classes which that loads. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 0) {
            String sample = "import java.util.*; class A { List<Integer> f() { return List.of(1).stream().map(n -> n + 1).toList(); } }";
            for (String text : List.of(sample, sample.replace("n + 1", "missing"))) {
                Json.of(new Compilation(Map.of("A.java", text.getBytes(UTF_8)), List.of(), List.of()).run());
            }
            return;
        }
        var requests = new DataInputStream(new BufferedInputStream(System.in));
        var answers = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        try {
            while (true) {
                serve(requests, answers);
            }
        } catch (EOFException _) {
            answers.close();
        } catch (RuntimeException thrown) {
            thrown.printStackTrace();
            System.exit(isOwn(thrown) ? OWN_FAULT : 1);
        }
    }

    /** Reports whether this tool's own code failed, and not the compiler on what it was given. */
    private static boolean isOwn(Throwable thrown) {
        if (thrown.getCause() != null) {
            return isOwn(thrown.getCause());
        }
        var first = Arrays.stream(thrown.getStackTrace()).filter(frame -> !"java.base".equals(frame.getModuleName())).findFirst();
        return !(thrown instanceof StackOverflowError) && first.filter(frame -> frame.getModuleName() == null).isPresent();
    }

    private static void serve(DataInputStream requests, DataOutputStream answers) throws IOException {
        int headerSize = requests.readInt();
        int bodySize = requests.readInt();
        var options = (Map<?, ?>) new JsonReader(new String(requests.readNBytes(headerSize), UTF_8)).next();
        var files = unpack(ByteBuffer.wrap(requests.readNBytes(bodySize)));
        var compilation = new Compilation(files, strings(options.get("trees")), strings(options.get("flags")));
        byte[] header = Json.of(compilation.run()).getBytes(UTF_8);
        byte[] body = pack(options.containsKey("emit") ? compilation.made() : Map.of());
        answers.writeInt(header.length);
        answers.writeInt(body.length);
        answers.write(header);
        answers.write(body);
        answers.flush();
    }

    private static List<String> strings(Object given) {
        return given instanceof List<?> list ? list.stream().map(String::valueOf).toList() : List.of();
    }

    private static Map<String, byte[]> unpack(ByteBuffer body) {
        var files = new LinkedHashMap<String, byte[]>();
        while (body.hasRemaining()) {
            files.put(new String(field(body), UTF_8), field(body));
        }
        return files;
    }

    private static byte[] field(ByteBuffer body) {
        var bytes = new byte[body.getInt()];
        body.get(bytes);
        return bytes;
    }

    private static byte[] pack(Map<String, byte[]> files) throws IOException {
        var body = new ByteArrayOutputStream();
        var fields = new DataOutputStream(body);
        for (var file : files.entrySet()) {
            for (byte[] field : List.of(file.getKey().getBytes(UTF_8), file.getValue())) {
                fields.writeInt(field.length);
                fields.write(field);
            }
        }
        return body.toByteArray();
    }
}
