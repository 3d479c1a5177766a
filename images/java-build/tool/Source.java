package buildgate.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Map;
import javax.tools.SimpleJavaFileObject;

/** A submitted file. */
final class Source extends SimpleJavaFileObject {
    final String path;
    final String text;
    /** Where the first bytes that are not UTF-8 stand in the text, or -1. */
    final int malformedAt;
    /** Whether its public class may have any name. */
    boolean takesAnyName;

    Source(String path, byte[] content) {
        super(URI.create("file:///" + URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/")), Kind.SOURCE);
        this.path = path;
        String decoded = new String(content, UTF_8);
        int mark = decoded.startsWith("\uFEFF") ? 1 : 0;
        text = decoded.substring(mark);
        var sound = CharBuffer.allocate(content.length);
        malformedAt = UTF_8.newDecoder().decode(ByteBuffer.wrap(content), sound, true).isError() ? sound.position() - mark : -1;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    @Override
    public boolean isNameCompatible(String name, Kind kind) {
        boolean isClass = !name.endsWith("-info");
        return takesAnyName && isClass && kind == Kind.SOURCE || super.isNameCompatible(name, kind);
    }

    /** Adds the line and the column of an offset, under names with that prefix. The compiler's own columns expand tabs. */
    void place(Map<String, Object> finding, String prefix, long offset) {
        int end = (int) Math.min(offset, text.length());
        int line = 1;
        int lineStart = 0;
        for (int i = 0; i < end; i++) {
            if (text.charAt(i) == '\n' || text.charAt(i) == '\r' && !text.startsWith("\n", i + 1)) {
                line++;
                lineStart = i + 1;
            }
        }
        finding.put(prefix + "line", line);
        finding.put(prefix + "column", end - lineStart + 1);
    }
}
